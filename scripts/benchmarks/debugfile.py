"""Lines and inlined functions from a debug file of 230 MB, beside llvm-symbolizer.

The program is Debian's ceph-osd. Its two packages, about 550 MB, are only unpacked into a folder,
and it never runs: the recording is written here, with samples at seeded random places in its text.
"""

import contextlib
import pathlib
import random
import re
import sqlite3
import struct
import subprocess
import sys

from .common import Command, export, print_heading, print_row, race

SAMPLES = 50
PID = 1000
RECORD_SAMPLE, RECORD_MMAP2, RECORD_ATTR = 9, 10, 64
IN_USER, HAS_BUILD_ID = 2, 1 << 14
IP_TID_CHAIN, CONTEXT_USER = 0x23, 2**64 - 512


def unpack_ceph(root: pathlib.Path) -> None:
    root.mkdir(exist_ok=True)
    subprocess.run(["apt-get", "download", "-qq", "ceph-osd", "ceph-osd-dbg"], cwd=root, check=True)
    for package in root.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
        package.unlink()


def read_elf(program: pathlib.Path) -> tuple[str, range]:
    """The build id and the text, which in this program has the same addresses as offsets."""
    listing = subprocess.check_output(["readelf", "-SnW", program], text=True)
    start, size = re.findall(r" \.text +\w+ +(\w+) \w+ (\w+)", listing)[0]
    build_id = re.findall(r"Build ID: (\w+)", listing)[0]
    return build_id, range(int(start, 16), int(start, 16) + int(size, 16))


def record(kind: int, misc: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def piped_recording(program: pathlib.Path, build_id: str, addresses: list[int]) -> bytes:
    cpu_clock = struct.pack("<IIQQQ32x", 1, 64, 0, 1000000, IP_TID_CHAIN)
    mapping = struct.pack("<IIQQQB3x20sII", PID, PID, 0, program.stat().st_size, 0, 20,
                          bytes.fromhex(build_id), 5, 2)
    samples = (struct.pack("<QIIQQQ", at, PID, PID, 2, CONTEXT_USER, at) for at in addresses)
    return b"".join([b"PERFILE2", struct.pack("<Q", 16), record(RECORD_ATTR, 0, cpu_clock),
                     record(RECORD_MMAP2, IN_USER | HAS_BUILD_ID, mapping + bytes(program) + b"\0"),
                     *(record(RECORD_SAMPLE, IN_USER, sample) for sample in samples)])


def measure(runs: int) -> None:
    root, data = pathlib.Path("ceph").resolve(), pathlib.Path("ceph.data")
    program, debug = root / "usr/bin/ceph-osd", root / "usr/lib/debug"
    if not data.exists():
        unpack_ceph(root)
    build_id, text = read_elf(program)
    addresses = random.Random(1).sample(text, SAMPLES)
    data.write_bytes(piped_recording(program, build_id, addresses))
    ours = export(str(data), "--inline", "--lines", "--debug-dir", str(debug))
    debug_file, = debug.glob(f".build-id/{build_id[:2]}/{build_id[2:]}*.debug")
    llvm = Command(["llvm-symbolizer", "--inlines", f"--obj={debug_file}", *map(hex, addresses)])
    race([ours], [llvm], runs)
    with contextlib.closing(sqlite3.connect("ours.db")) as database:
        placed, = database.execute("SELECT count(*) FROM samples JOIN call_path_lines l "
                                   "ON l.id = call_path_id WHERE line").fetchone()
    if placed < 0.8 * SAMPLES:  # some fall between functions
        sys.exit(f"only {placed} of {SAMPLES} samples in ceph-osd got a line")
    print_heading("Program", "Samples in it", "cpexport --inline --lines", "llvm-symbolizer",
                  "Peak MB", "Its peak MB")
    print_row("ceph-osd", str(SAMPLES), f"{ours.median:.2f} s", llvm.against(ours),
              f"{ours.peak_mb:.0f}", f"{llvm.peak_mb:.0f}")
