"""Exporting, beside perf's exporter, samply, and a perf report that does the least it can."""

import os
import pathlib
import shutil
import sqlite3
import statistics
import subprocess

from .common import (OWN_RUNS_PER_PEER_RUN, ROOT, Command, export, print_heading, print_row, race,
                     recording)

ROWS = ["deep", "wide", "jit", "forks", "dwarf"]
MANY_THREADS = "-j8"  # so that the ordering thread seldom has to run a task itself


def ordering_share(command: Command) -> float:
    """The first thread's part of one run's CPU time, which an unreaped process still shows."""
    pathlib.Path(command.output).unlink(missing_ok=True)
    with subprocess.Popen(command.words, stderr=subprocess.DEVNULL) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        nanoseconds = int(pathlib.Path(f"/proc/{process.pid}/schedstat").read_text().split()[0])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command.words)
    return nanoseconds / 1e9 / float(usage.ru_utime + usage.ru_stime)


def peers_for(data: str) -> dict[str, Command]:
    return {
        "perf's exporter": Command(
            [str(ROOT / "scripts/perf-export"), data, "perf.db", "--no-inline"], "perf.db"),
        "samply": Command(["samply", "import", "--save-only", "--unstable-presymbolicate",
                           "-o", "samply.json", data], "samply.json"),
        "perf report": Command(["perf", "report", "-f", "--stdio", "-g", "none", "--no-children",
                                "--no-inline", "-i", data]),
    }


def measure(runs: int, workloads: list[str], quick: bool) -> None:
    absent = {"perf's exporter": "left out"} if quick else {}
    if not shutil.which("samply"):
        absent["samply"] = "not installed"
    print_heading("Workload", "Samples", "Input MB", "cpexport", *peers_for(""), "Ordering thread",
                  "Peak MB", f"Both at {MANY_THREADS}", "Database MB")
    for workload in workloads:
        data = recording(workload)
        ours, peers = export(data), peers_for(data)
        race([ours], [peer for name, peer in peers.items() if name not in absent], runs)
        many = export(data, MANY_THREADS)
        many.run()
        own_runs = OWN_RUNS_PER_PEER_RUN * runs
        share, share_of_many = (statistics.median(ordering_share(command) for _ in range(own_runs))
                                for command in (ours, many))
        samples, = sqlite3.connect("ours.db").execute("SELECT max(id) FROM samples").fetchone()
        print_row(workload, f"{samples:,}", f"{os.path.getsize(data) / 1e6:.0f}",
                  f"{ours.median:.3f} s",
                  *(absent.get(name) or peer.against(ours) for name, peer in peers.items()),
                  f"{share:.0%}", f"{ours.peak_mb:.0f}",
                  f"{share_of_many:.0%}, {many.peak_mb:.0f}",
                  f"{os.path.getsize('ours.db') / 1e6:.1f}")
