"""Merging databases, beside exporting their recordings, and with ten times as many inputs."""

import os
import pathlib
import shutil
import subprocess

from .common import CPEXPORT, ROOT, Command, print_heading, print_row, race, recording

DEMO = ROOT / "fixtures/demo"
FOLDER = pathlib.Path("merging")


def variants(data: str, count: int) -> list[str]:
    """Copies that count as other recordings, since their command lines differ."""
    content = bytearray(pathlib.Path(data).read_bytes())
    word = content.rindex(b"record\0")
    paths = [f"{FOLDER}/{count}-{number}.data" for number in range(count)]
    for number, path in enumerate(paths):
        content[word:word + len("record")] = b"%06d" % number
        pathlib.Path(path).write_bytes(content)
        shutil.copystat(data, path)
    return paths


def export_each(recordings: list[str], *options: str) -> Command:
    exports = [f"{CPEXPORT} -q {' '.join(options)} {path} {path}.db" for path in recordings]
    script = FOLDER / "export"
    script.write_text("\n".join([f"rm -f {FOLDER}/*.db", *exports]))
    return Command(["sh", "-e", str(script)])


def merge(inputs: list[str], *options: str) -> Command:
    return Command([CPEXPORT, "-q", *options, "-o", "ours.db", *inputs], "ours.db")


def check_merged(count: int) -> None:
    found = subprocess.check_output(["sqlite3", "ours.db", "SELECT count(*) FROM recordings"])
    if int(found) != count:
        raise SystemExit(f"{count} inputs gave {int(found)} recordings")


def measure_ten_of_jit(runs: int) -> None:
    recordings = variants(recording("jit"), 10)
    exports, merged = export_each(recordings), merge([f"{path}.db" for path in recordings])
    race([exports, merged], [], runs)
    check_merged(10)
    print_heading("Ten of", "Exporting", "Merging their databases", "Peak MB")
    print_row("jit", f"{exports.median:.2f} s", merged.against(exports), f"{merged.peak_mb:.0f}")


def measure_many_small(runs: int) -> None:
    recordings, options = variants(str(DEMO / "perf.data"), 1000), ("--symfs", f"{DEMO}/symfs")
    export_each(recordings, *options).run()
    print_heading("Small inputs", "100", "1,000", "Peak MB")
    for kind, inputs in ("databases", [f"{p}.db" for p in recordings]), ("recordings", recordings):
        few, many = merge(inputs[:100], *options), merge(inputs, *options)
        race([few, many], [], runs)
        check_merged(1000)
        print_row(kind, f"{few.median:.2f} s", many.against(few),
                  f"{few.peak_mb:.0f} to {many.peak_mb:.0f}")


def measure(runs: int) -> None:
    os.makedirs(FOLDER, exist_ok=True)
    measure_ten_of_jit(runs)
    measure_many_small(runs)
    shutil.rmtree(FOLDER)
