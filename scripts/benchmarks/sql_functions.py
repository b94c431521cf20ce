"""The extension's functions in the sqlite3 shell, beside a plain scan of the same samples."""

import subprocess

from .common import ROOT, Command, export, print_heading, print_row, race, recording

SCAN = "SELECT sum(period) FROM samples WHERE call_path_id > 0"
TOP = ("SELECT * FROM stack_top((SELECT stack_profile(call_path_id, period) FROM samples "
       "WHERE call_path_id > 0{}))")


def shell(query: str) -> Command:
    return Command(["sqlite3", "-bail", "-readonly", "ours.db", f".load {ROOT}/build/libcpstack",
                    query])


def ask(query: str) -> list[str]:
    return subprocess.check_output(shell(query).words, text=True).splitlines()


def measure(runs: int) -> None:
    print_heading("Workload", "Paths", "Query", "Time", "Times a plain scan", "MB above it")
    for workload in ("deep", "wide"):
        export(recording(workload)).run()
        paths = int(ask("SELECT max(id) FROM call_paths")[0])
        outer, inner = ask("SELECT quote(caller) || char(10) || quote(callee) FROM call_edges "
                           "WHERE caller <> 'main' ORDER BY samples DESC LIMIT 1")
        queries = {
            "`stack_has`, two patterns": shell("SELECT sum(period) FROM samples WHERE "
                                               f"stack_has(call_path_id, {outer}, {inner})"),
            "`stack_top`, all samples": shell(TOP.format("")),
            "`stack_top`, a tenth": shell(TOP.format(" AND id % 10 = 0")),
            "`stack_top`, two halves joined": shell(
                f"SELECT * FROM ({TOP.format(' AND id % 2')}) "
                f"JOIN ({TOP.format(' AND NOT id % 2')}) USING (function)"),
        }
        scan = shell(SCAN)
        race([scan, *queries.values()], [], runs)
        for name, query in queries.items():
            print_row(workload, f"{paths:,}", name, f"{query.median:.3f} s",
                      f"{query.median / scan.median:.1f}", f"{query.peak_mb - scan.peak_mb:.0f}")
