"""Time and memory at about five million call paths."""

import os
import subprocess

from .common import CPQUERY, ROOT, Command, export, make, print_heading, print_row
from .scaling import SCALER


def measure(runs: int) -> None:
    make(SCALER)
    subprocess.run([str(ROOT / SCALER), "stacks", "2000000", "large.data"], check=True)
    commands = {"cpexport": export("large.data", "--perf-map", "1=large.data.map")}
    for report in "folded", "folded --format csv", "top --time 1%", "top --pid 1":
        commands[f"cpquery {report}"] = Command([CPQUERY, "ours.db", *report.split()])
    for recipe in "recursion", "time_under_function":
        commands[f"{recipe}.sql"] = Command(
            ["sqlite3", "-readonly", "ours.db", f".read '{ROOT}/sql/cookbook/{recipe}.sql'"])
    print_heading("At five million paths", "Time", "Peak MB")
    for name, command in commands.items():
        for _ in range(runs):
            command.run()
        print_row(f"`{name}`", f"{command.median:.2f} s", f"{command.peak_mb:.0f}")
    os.remove("large.data")
