"""Reports that read every sample, beside perf report with the same grouping."""

from .common import CPQUERY, Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    data = recording("deep")
    export(data).run()
    reports = {words: Command([CPQUERY, "ours.db", *words.split()])
               for words in ("top --by process,function", "timeline")}
    options = "--stdio -g none --no-children --sort comm,sym"
    perf = Command(["perf", "report", "-f", *options.split(), "-i", data])
    race(list(reports.values()), [perf], runs)
    print_heading("Query on deep", "Time", f"perf report {options}")
    for words, report in reports.items():
        print_row(f"`cpquery {words}`", f"{report.median:.3f} s", perf.against(report))
