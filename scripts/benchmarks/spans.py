"""What pairing two million system calls into `spans` adds to their export."""

import os
import subprocess

from .common import ROOT, export, make, print_heading, print_row, race

WRITER = "build/tests/tools/syscall_recording"
CALLS = 2_000_000
VARIANTS = ("unpaired", "paired")


def measure(runs: int) -> None:
    make(WRITER)
    for variant in VARIANTS:
        subprocess.run([str(ROOT / WRITER), variant, str(CALLS), f"{variant}.data"], check=True)
    unpaired, paired = (export(f"{variant}.data") for variant in VARIANTS)
    race([unpaired, paired], [], runs)
    print_heading("Two million", "Unpaired", "As spans", "Peak MB")
    print_row("system calls", f"{unpaired.median:.2f} s", paired.against(unpaired),
              f"{unpaired.peak_mb:.0f} to {paired.peak_mb:.0f}")
    for variant in VARIANTS:
        os.remove(f"{variant}.data")
