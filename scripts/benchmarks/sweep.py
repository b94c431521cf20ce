"""How each report's time and memory grow when one thing in the database grows tenfold."""

import contextlib
import dataclasses
import resource
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile

from .common import CPEXPORT, CPQUERY, ROOT, make, print_heading, print_row

WRITER = "build/tests/tools/growing_recording"
SMALL = {"samples": 20_000, "paths": 1_000, "depth": 200, "threads": 500, "waits": 3_000,
         "spans": 3_000, "recordings": 200, "labels": 30, "ranges": 50}
ROWS = [f"sweep-{dimension}" for dimension in SMALL]
REPORTS = """
    info
    top
    top --by thread,function
    top --by pid
    top --by recording
    top --by label:build
    top --comm 'worker-*' --label 'build=*' --host 'host*' --recording '*'
    top --time RANGES
    top --time RANGES --wall
    top --focus '*step7' --ignore hot
    top --where "thread GLOB 'w*' AND stack_has(call_path_id, '*step7')" --weight seconds*1e6
    top -e cpu-clock,sched:sched_switch
    tree
    tree --inverted --min-percent 1
    tree '*step7' --hide '*step8' --by process
    callers '*step7'
    callees '*step7' --off-cpu
    folded --wall --by state
    flamegraph -o -
    flamegraph -o - --time RANGES
    pprof -o -
    firefox -o -
    diff DB --after-time RANGES --before-rest
    diff DB --fail-above 5%
    diff DB -o -
    outliers --by tid
    waits
    waits --wakers -n 10 --format csv --time RANGES
    waits --longest 10 --by tid
    latency --by tid
    latency --longest 10 --time RANGES
    top --wall --during '*' --slower-than p50
    top --elapsed
    timeline --step 1ms
    timeline --by thread --time RANGES
    processes
    sql 'SELECT thread, host, count(*) FROM sampled GROUP BY 1, 2'
    probe hot
    lines hot
    annotate hot
"""
OF_CODE = ("lines", "annotate")  # these need an export of their own
STEEP = 1.5  # times the job's growth; sorting and the caches add a little


@dataclasses.dataclass
class Cost:
    seconds: float
    megabytes: float
    output: int


def run(*words: str) -> None:
    subprocess.run(words, check=True, stderr=subprocess.DEVNULL)


def merge_copies(source: str, count: int, target: str) -> None:
    copies = [f"copy-{i}.db" for i in range(count)]
    for i, copy in enumerate(copies):
        db = sqlite3.connect(shutil.copy(source, copy))
        db.executescript(f"""PRAGMA synchronous = OFF;
            UPDATE recordings SET fingerprint = lower(hex(randomblob(16))), name = name || '.{i}',
                                  hostname = hostname || '.{i}';
            UPDATE recording_labels SET value = value || '.{i}'""")
        db.close()
    run(CPEXPORT, "-qf", "-o", target, *copies)


def build(dimension: str, count: int, database: str, *options: str) -> None:
    recordings = {"recordings": count, "labels": 100, "ranges": 100}.get(dimension, 1)
    grown = (dimension, count) if recordings == 1 else ("threads", 10)
    run(str(ROOT / WRITER), grown[0], str(grown[1]), "one.data")
    keys = ["build", *(f"key{i}" for i in range(count if dimension == "labels" else 0))]
    run(CPEXPORT, "-qf", "--as-recorded", "--symfs=/", "--perf-map", "1=one.data.map", *options,
        *(f"--label={key}=1" for key in keys), "one.data", database)
    while recordings > 1:
        factor = min(recordings, 10)
        merge_copies(database, factor, database)
        recordings //= factor


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_report(report: str, database: str, ranges: int) -> Cost:
    step = 10_000 // ranges
    fill = {"DB": database,
            "RANGES": " ".join(f"+{i * step}ms,+{i * step + step // 2}ms" for i in range(ranges))}
    words = [fill.get(word, word) for word in shlex.split(report)]
    before = cpu_seconds_of_children()
    result = subprocess.run(["/usr/bin/time", "-f", "%M", CPQUERY, database, *words],
                            capture_output=True)
    if result.returncode:
        sys.exit(f"cpquery {report} failed:\n{result.stderr.decode()}")
    is_packed = result.stdout.startswith(b"\x1f\x8b")  # gzip ends with the unpacked size
    size = int.from_bytes(result.stdout[-4:], "little") if is_packed else len(result.stdout)
    return Cost(cpu_seconds_of_children() - before,
                int(result.stderr.split()[-1]) * 1024 / 1e6, size)


@dataclasses.dataclass
class Growth:
    report: str
    small: Cost
    large: Cost

    @property
    def job(self) -> float:
        """Tenfold, unless the output grows more, as whole stacks do with their depth."""
        return max(10, self.large.output / max(1, self.small.output))

    @property
    def time(self) -> float:
        return self.large.seconds / self.small.seconds

    @property
    def memory(self) -> float:
        return self.large.megabytes / self.small.megabytes

    @property
    def steepness(self) -> float:
        return max(self.time, self.memory) / self.job


def sweep(dimension: str) -> list[Growth]:
    counts = SMALL[dimension], 10 * SMALL[dimension]
    for count in counts:
        build(dimension, count, f"{count}.db")
        build(dimension, count, f"{count}-code.db", "--lines", "--annotate")

    def grow(report: str) -> Growth:
        ending = "-code.db" if report.startswith(OF_CODE) else ".db"
        small, large = (measure_report(report, f"{count}{ending}",
                                       count if dimension == "ranges" else 10) for count in counts)
        return Growth(report, small, large)

    reports = [line.strip() for line in REPORTS.strip().splitlines()]
    growths = [grow(report) for report in reports if dimension != "ranges" or "RANGES" in report]
    # A slow moment of the machine's is not a cliff, and seldom comes twice.
    return [min(growth, grow(growth.report), key=lambda tried: tried.steepness)
            if growth.steepness > STEEP else growth for growth in growths]


def measure(runs: int, rows: list[str], quick: bool) -> None:
    make(WRITER)
    print_heading("Ten times the", "From", "Reports", "Too steep", "The steepest", "Its CPU time",
                  "Its job", "Most growth of memory")
    for dimension in (row.removeprefix("sweep-") for row in rows):
        with tempfile.TemporaryDirectory(dir=".") as folder, contextlib.chdir(folder):
            growths = sweep(dimension)
        worst = max(growths, key=lambda growth: growth.steepness)
        steep = [f"`{growth.report}`" for growth in growths if growth.steepness > STEEP]
        print_row(dimension, f"{SMALL[dimension]:,}", str(len(growths)), ", ".join(steep) or "none",
                  f"`{worst.report}`",
                  f"{worst.small.seconds:.3f} s to {worst.large.seconds:.2f} s ({worst.time:.1f}×)",
                  f"{worst.job:.0f}×", f"{max(growth.memory for growth in growths):.1f}×")
