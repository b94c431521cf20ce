"""Exporting, beside perf's exporter and samply."""

import os
import shutil
import sqlite3

from .common import ROOT, Command, export, print_heading, print_row, race, recording

ROWS = ["deep", "wide", "jit", "forks", "dwarf"]


def measure(runs: int, workloads: list[str]) -> None:
    has_samply = shutil.which("samply")
    print_heading("Workload", "Samples", "Input MB", "cpexport", "perf's exporter", "samply",
                  "Peak MB", "Database MB")
    for workload in workloads:
        data = recording(workload)
        ours = export(data)
        perf = Command([str(ROOT / "scripts/perf-export"), data, "perf.db", "--no-inline"],
                       "perf.db")
        samply = Command(["samply", "import", "--save-only", "--unstable-presymbolicate",
                          "-o", "samply.json", data], "samply.json")
        race([ours], [perf, samply] if has_samply else [perf], runs)
        samples, = sqlite3.connect("ours.db").execute("SELECT max(id) FROM samples").fetchone()
        print_row(workload, f"{samples:,}", f"{os.path.getsize(data) / 1e6:.0f}",
                  f"{ours.median:.3f} s", perf.against(ours),
                  samply.against(ours) if has_samply else "not installed",
                  f"{ours.peak_mb:.0f}", f"{os.path.getsize('ours.db') / 1e6:.1f}")
