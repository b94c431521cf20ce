"""Exporting inlined functions, beside perf script."""

from .common import Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    data = recording("inline")
    ours = export(data, "--inline")
    perf = Command(["perf", "script", "-f", "--inline", "-i", data])
    race([ours], [perf], runs)
    print_heading("Workload", "cpexport --inline", "perf script --inline", "Peak MB")
    print_row("inline", f"{ours.median:.3f} s", perf.against(ours), f"{ours.peak_mb:.0f}")
