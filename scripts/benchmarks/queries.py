"""Reports on a database, beside perf report on its recording."""

import sqlite3

from .common import CPQUERY, Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    data = recording("deep")
    export(data).run()
    select = "SELECT * FROM functions ORDER BY total_period DESC LIMIT 20"
    hottest, = sqlite3.connect("ours.db").execute(
        "SELECT function FROM functions ORDER BY self_period DESC LIMIT 1").fetchone()
    queries = {
        "cpquery top": Command([CPQUERY, "ours.db", "top"]),
        "cpquery callers": Command([CPQUERY, "ours.db", "callers", hottest]),
        select: Command(["sqlite3", "-readonly", "ours.db", select]),
    }
    perf = Command(["perf", "report", "-f", "--stdio", "-g", "none", "--no-children", "-i", data])
    race(list(queries.values()), [perf], runs)
    print_heading("Query on deep", "Time", "perf report --stdio -g none --no-children")
    for name, query in queries.items():
        print_row(f"`{name}`", f"{query.median:.3f} s", perf.against(query))
