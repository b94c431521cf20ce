"""Exporting with --calls, beside perf's exporter, whose `calls` stays empty on sampled data."""

import os
import sqlite3

from .common import ROOT, Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    data = recording("deep")
    ours = export(data, "--calls")
    perf = Command([str(ROOT / "scripts/perf-export"), data, "perf.db", "--no-inline"], "perf.db")
    race([ours], [perf], runs)
    calls, = sqlite3.connect("ours.db").execute("SELECT max(id) FROM calls").fetchone()
    print_heading("Workload", "Calls", "cpexport --calls", "perf's exporter", "Peak MB",
                  "Database MB")
    print_row("deep", f"{calls:,}", f"{ours.median:.2f} s", perf.against(ours),
              f"{ours.peak_mb:.0f}", f"{os.path.getsize('ours.db') / 1e6:.0f}")
