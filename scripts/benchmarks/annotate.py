"""Exporting instructions beside exporting lines, and the report beside perf annotate."""

import sqlite3

from .common import CPQUERY, Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    data = recording("inline")
    lines, instructions = export(data, "--lines"), export(data, "--annotate")
    race([lines, instructions], [], runs)
    print_heading("Workload", "cpexport --lines", "cpexport --annotate")
    print_row("inline", f"{lines.median:.3f} s", instructions.against(lines))

    hottest = sqlite3.connect("ours.db").execute(
        "SELECT function FROM functions ORDER BY self_period DESC LIMIT 2").fetchall()
    print_heading("Function of inline", "cpquery annotate", "perf annotate --stdio")
    for function, in hottest:
        ours = Command([CPQUERY, "ours.db", "annotate", function])
        perf = Command(["perf", "annotate", "-f", "--stdio", "-i", data, "-s", function])
        race([ours], [perf], runs)
        print_row(f"`{function.split('::')[-1]}`", f"{ours.median:.3f} s", perf.against(ours))
