"""What filling `waits` adds to the export of two million switches."""

import os
import subprocess

from .common import ROOT, export, make, print_heading, print_row, race

WRITER = "build/tests/tools/switching_recording"
SWITCHES = 2_000_000
VARIANTS = ("plain", "waits")


def measure(runs: int) -> None:
    make(WRITER)
    print_heading("Two million switches, as", "No waits", "Waits", "Peak MB")
    for form in "records", "sched_switch":
        for variant in VARIANTS:
            subprocess.run([str(ROOT / WRITER), form, variant, str(SWITCHES), f"{variant}.data"],
                           check=True)
        plain, waits = (export(f"{variant}.data") for variant in VARIANTS)
        race([plain, waits], [], runs)
        print_row(form, f"{plain.median:.2f} s", waits.against(plain),
                  f"{plain.peak_mb:.0f} to {waits.peak_mb:.0f}")
        for variant in VARIANTS:
            os.remove(f"{variant}.data")
