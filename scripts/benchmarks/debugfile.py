"""Lines and inlined functions from a debug file of 230 MB, beside llvm-symbolizer.

The program is Debian's ceph-osd, printing its version. Its packages, about 550 MB, are only
unpacked into a folder, so no service is installed.
"""

import contextlib
import pathlib
import sqlite3
import subprocess

from .common import Command, export, print_heading, print_row, race

# The code of this program has the same addresses as offsets.
SAMPLED = """SELECT sym_start + sym_offset, build_id FROM samples
             JOIN symbols ON symbols.id = symbol_id JOIN dsos ON dsos.id = samples.dso_id
             WHERE short_name = 'ceph-osd'"""


def output_of(*words: str) -> str:
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE).stdout


def unpack_ceph(root: pathlib.Path) -> None:
    plan = output_of("apt-get", "--simulate", "--no-install-recommends", "install", "ceph-osd")
    # A package that is installed already has its version in brackets after its name.
    missing = [words[1] for words in map(str.split, plan.splitlines())
               if words[:1] == ["Inst"] and not words[2].startswith("[")]
    libraries = [name for name in missing if name.startswith("lib")]
    root.mkdir(exist_ok=True)
    subprocess.run(["apt-get", "download", "-qq", "ceph-osd", "ceph-osd-dbg", *libraries],
                   cwd=root, check=True)
    for package in root.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
        package.unlink()


def record(root: pathlib.Path, data: str) -> None:
    folders = ":".join(str(folder) for folder in root.glob("**/lib/*-linux-gnu*"))
    output_of("env", "-i", "PATH=/usr/bin", f"LD_LIBRARY_PATH={folders}", "perf", "record", "-q",
              "-N", "-e", "cpu-clock:u", "-F", "20000", "-o", data,
              str(root / "usr/bin/ceph-osd"), "--version")


def measure(runs: int) -> None:
    root, data = pathlib.Path("ceph").resolve(), "ceph.data"
    if not pathlib.Path(data).exists():
        unpack_ceph(root)
        record(root, data)
    debug = root / "usr/lib/debug"
    ours = export(data, "--inline", "--lines", "--debug-dir", str(debug))
    ours.run()
    with contextlib.closing(sqlite3.connect("ours.db")) as database:
        sampled = database.execute(SAMPLED).fetchall()
    debug_file, = debug.glob(f".build-id/{sampled[0][1][:2]}/{sampled[0][1][2:]}*.debug")
    llvm = Command(["llvm-symbolizer", "--inlines", f"--obj={debug_file}",
                    *(hex(address) for address, _ in sampled)])
    race([ours], [llvm], runs)
    print_heading("Program", "Samples in it", "cpexport --inline --lines", "llvm-symbolizer",
                  "Peak MB", "Its peak MB")
    print_row("ceph-osd", str(len(sampled)), f"{ours.median:.2f} s", llvm.against(ours),
              f"{ours.peak_mb:.0f}", f"{llvm.peak_mb:.0f}")
