"""How time and memory grow when one thing in a synthetic recording grows tenfold."""

import os
import subprocess

from .common import ROOT, export, make, print_heading, print_row, race

SCALER = "build/tests/tools/scaled_recording"
SCALED = {"samples": 1_000_000, "processes": 20_000, "maps": 20_000, "jit-symbols": 100_000}


def measure(runs: int) -> None:
    make(SCALER)
    print_heading("Ten times the", "From", "Time", "Peak MB")
    for kind, count in SCALED.items():
        commands = []
        for name, size in ("small.data", count), ("large.data", 10 * count):
            subprocess.run([str(ROOT / SCALER), kind, str(size), name], check=True)
            commands.append(export(name, "--perf-map", f"1={name}.map"))
        race(commands, [], runs)
        small, large = commands
        print_row(kind, f"{count:,}", f"{small.median:.3f} s to {large.against(small)}",
                  f"{small.peak_mb:.0f} to {large.peak_mb:.0f} "
                  f"({large.peak_mb / small.peak_mb:.2f}×)")
        os.remove("small.data")
        os.remove("large.data")
