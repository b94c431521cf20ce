"""Pushing beside exporting, and pulling beside merging, on two shards of ClickHouse on loopback.

FLEET_RECORDINGS sets how many recordings there are, by default 1,000. They take about 8 GB.
"""

import os
import pathlib
import shutil
import subprocess

from .common import CPEXPORT, CPQUERY, ROOT, Command, make, print_heading, print_row

CPFLEET, SERVERS = str(ROOT / "build/cpfleet"), str(ROOT / "scripts/local-clickhouse")
GENERATOR = "build/tests/tools/fleet_recording"
FOLDER = pathlib.Path("fleet")
COUNT = int(os.environ.get("FLEET_RECORDINGS", 1000))


def make_library() -> str:
    """The functions that fleet_recording.c samples: each sets up its frame, and makes a call."""
    source, library = FOLDER / "service.s", (FOLDER / "libservice.so").resolve()
    names = [f"service_function_{number}" for number in range(5000)]
    source.write_text(".text\n.p2align 16\n" + "".join(
        f".type {name}, %function\n{name}: .byte 0x55, 0x48, 0x89, 0xe5, 0xe8\n"
        f".fill 59, 1, 0\n.size {name}, 64\n" for name in names))
    subprocess.run(["gcc", "-shared", "-nostdlib", "-o", library, source], check=True)
    return str(library)


def ask(urls: list[str], sql: str) -> int:
    """The sum of each node's answer."""
    return sum(int(subprocess.check_output(["curl", "-fsS", "--data-binary", sql, url]) or 0)
               for url in urls)


def push_all() -> list[str]:
    """Each is exported and pushed once, as on a host, and all but the first meet known stacks."""
    library, data = make_library(), f"{FOLDER}/perf.data"
    databases = [f"{FOLDER}/{number}.db" for number in range(COUNT)]
    exports, pushes = Command([]), Command([])
    for number, database in enumerate(databases):
        subprocess.run([ROOT / GENERATOR, str(number), library, data], check=True)
        tenth = "yes" if number % 10 == 0 else "no"
        exports.words = [CPEXPORT, "-q", "--symfs", "/", f"--label=tenth={tenth}", data, database]
        exports.run()
        pushes.words = [CPFLEET, "push", "-q", database]
        pushes.run()
    print_heading("Of each recording", "Exporting", "Pushing", "The first push", "Peak MB")
    print_row("median", f"{exports.median:.3f} s",
              f"{pushes.median:.3f} s ({pushes.median / exports.median:.1f}×)",
              f"{pushes.seconds[0]:.3f} s", f"{pushes.peak_mb:.0f}")
    return databases


def pull_all(databases: list[str], runs: int) -> None:
    """The merge takes minutes, and runs once."""
    pull = Command([CPFLEET, "pull", "-o", "pulled.db"], "pulled.db")
    tenth = Command([*pull.words, "--label", "tenth=yes"], "pulled.db")
    merge = Command([CPEXPORT, "-q", "-o", "ours.db", *databases], "ours.db")
    for command in [tenth, pull] * runs + [merge]:
        command.run()
    pulled, merged = (sorted(subprocess.check_output([CPQUERY, path, "folded"]).splitlines())
                      for path in ("pulled.db", "ours.db"))
    if pulled != merged:
        raise SystemExit("what was pulled differs from the merge")
    print_heading("Recordings", "Stacks", "Pulling", "Merging locally", "Peak MB",
                  "Peak MB for a tenth")
    print_row(f"{COUNT:,}", f"{len(pulled):,}", f"{pull.median:.2f} s", merge.against(pull),
              f"{pull.peak_mb:.0f}", f"{tenth.peak_mb:.0f}")
    os.unlink("ours.db")


def print_sizes(urls: list[str]) -> None:
    print_heading("Table", "Rows for each recording", "Bytes on disk for each row")
    for table in "sums", "recordings", "stacks", "frames":
        ask(urls, f"OPTIMIZE TABLE cpfleet.{table}_local")
        rows, size = (ask(urls, f"SELECT sum({column}) FROM system.parts "
                                f"WHERE active AND table = '{table}_local'")
                      for column in ("rows", "bytes_on_disk"))
        print_row(table, f"{rows / COUNT:,.0f}", f"{size / rows:,.0f}")


def measure(runs: int) -> None:
    make(GENERATOR)
    shutil.rmtree(FOLDER, ignore_errors=True)
    subprocess.run([SERVERS, "start", FOLDER / "servers", str(os.getpid())], check=True)
    urls = [(FOLDER / f"servers/{node}/url").read_text().strip() for node in (0, 1)]
    for name in "CPFLEET_USER", "CPFLEET_PASSWORD":
        os.environ.pop(name, None)
    os.environ.update(CPFLEET_SERVER=urls[0], no_proxy="127.0.0.1")
    try:
        for url in urls:
            Command([CPFLEET, "init", "--cluster", "fleet", "--server", url]).run()
        pull_all(push_all(), runs)
        print_sizes(urls)
    finally:
        subprocess.run([SERVERS, "stop", FOLDER / "servers", "0", "1"], check=True)
        shutil.rmtree(FOLDER)
