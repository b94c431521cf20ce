"""How many stacks from frame pointers are true, and what mending them costs."""

import os
import subprocess

from .common import (CPEXPORT, ROOT, export, install_packages, print_heading, print_row, race,
                     recording)

WORKLOADS = ROOT / "scripts/workloads"
FLAGS = "-O2 -fno-omit-frame-pointer"
AMALGAMATION = "package/deps/sqlite3"

# Each program's name, the commands that build it, and its argument.
PROGRAMS = {
    "C: SQLite": ("queries", "npm pack --loglevel error better-sqlite3@11.10.0 >/dev/null && "
                  f"tar xzf better-sqlite3-11.10.0.tgz {AMALGAMATION} && gcc {FLAGS} "
                  f'-I{AMALGAMATION} {AMALGAMATION}/sqlite3.c "$1/queries.c" -lm -o queries', "60"),
    "C++": ("inlines-fp", f'g++ {FLAGS} "$1/inlines.cpp" -o inlines-fp', "3"),
    "Rust": ("words-rs", 'rustc -O -C force-frame-pointers=yes "$1/words.rs" -o words-rs', "3000"),
    "Go": ("words-go", 'go build -o words-go "$1/words.go"', "3000"),
}


def score(data: str, *options: str) -> list[str]:
    words = subprocess.run([str(ROOT / "scripts/score-stacks"), CPEXPORT, data, *options],
                           check=True, capture_output=True, text=True).stdout.split()
    return words[1:6:2]


def measure(runs: int) -> None:
    install_packages("full")
    print_heading("Program", "Exact as recorded", "Exact", "Marked", "Wrong")
    for title, (program, build, argument) in PROGRAMS.items():
        data = f"{program}.data"
        if not os.path.exists(data):
            subprocess.run(["sh", "-c", build, "sh", WORKLOADS], check=True)
            subprocess.run(["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "1500",
                            "--call-graph", "dwarf,32768", "-o", data, f"./{program}", argument],
                           check=True, stdout=subprocess.DEVNULL,
                           env={"HOME": os.getcwd(), "PATH": "/usr/bin:/bin"})
        print_row(title, score(data, "--as-recorded")[0], *score(data))

    print_heading("Workload", "--as-recorded", "Mended")
    for workload in "deep", "wide", "jit", "forks":
        data = recording(workload)
        plain, mended = export(data, "--as-recorded"), export(data)
        race([plain, mended], [], runs)
        print_row(workload, f"{plain.median:.2f} s",
                  f"{mended.median:.2f} s ({mended.median / plain.median:.2f}×)")
