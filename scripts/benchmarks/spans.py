"""What pairing two million system calls into `spans` adds to their export, and the reports."""

import os
import subprocess

from .common import CPQUERY, ROOT, Command, export, make, print_heading, print_row, race

WRITER = "build/tests/tools/syscall_recording"
CALLS = 2_000_000
VARIANTS = ("unpaired", "paired")
REPORTS = ("top --by thread", "latency", "latency --longest 10", "top --during read",
           "top --during read --slower-than p99")


def measure(runs: int) -> None:
    make(WRITER)
    for variant in VARIANTS:
        subprocess.run([str(ROOT / WRITER), variant, str(CALLS), f"{variant}.data"], check=True)
    unpaired, paired = (export(f"{variant}.data") for variant in VARIANTS)
    race([unpaired, paired], [], runs)
    print_heading("Two million", "Unpaired", "As spans", "Peak MB")
    print_row("system calls", f"{unpaired.median:.2f} s", paired.against(unpaired),
              f"{unpaired.peak_mb:.0f} to {paired.peak_mb:.0f}")
    top, *reports = (Command([CPQUERY, "ours.db", *words.split()]) for words in REPORTS)
    race([top, *reports], [], runs)
    print_heading("Report on them", "Seconds, and times `top --by thread`")
    for words, report in zip(REPORTS, [top, *reports]):
        print_row(f"`{words}`", report.against(top))
    for variant in VARIANTS:
        os.remove(f"{variant}.data")
