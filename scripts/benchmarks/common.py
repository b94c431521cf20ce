"""What the parts share: timing commands in turns, printing tables, and getting their inputs."""

import dataclasses
import os
import pathlib
import statistics
import subprocess
import sys
import time

ROOT = pathlib.Path(__file__).resolve().parents[2]
CPEXPORT, CPQUERY = str(ROOT / "build/cpexport"), str(ROOT / "build/cpquery")
OWN_RUNS_PER_PEER_RUN = 3


@dataclasses.dataclass
class Command:
    words: list[str]
    output: str = ""  # removed before each run, outside the time
    seconds: list[float] = dataclasses.field(default_factory=list)
    peak_mb: float = 0

    def run(self) -> None:
        if self.output:
            pathlib.Path(self.output).unlink(missing_ok=True)
        started = time.perf_counter()
        result = subprocess.run(["/usr/bin/time", "-f", "%M", *self.words], text=True,
                                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.seconds.append(time.perf_counter() - started)
        if result.returncode:
            sys.exit(f"{' '.join(self.words)} failed:\n{result.stderr}")
        self.peak_mb = max(self.peak_mb, int(result.stderr.split()[-1]) * 1024 / 1e6)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def against(self, ours: "Command") -> str:
        return f"{self.median:.2f} s ({self.median / ours.median:.1f}×)"


def race(ours: list[Command], peers: list[Command], runs: int) -> None:
    for command in ours:
        command.run()
        command.seconds.clear()
    for _ in range(runs):
        for command in ours * OWN_RUNS_PER_PEER_RUN + peers:
            command.run()


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))


def install_packages(*groups: str) -> None:
    subprocess.run([str(ROOT / "scripts/install-packages"), *groups], check=True)


def make(*targets: str) -> None:
    subprocess.run(["make", "-s", "-C", str(ROOT), f"-j{os.cpu_count()}", *targets], check=True)


def recording(workload: str) -> str:
    if not os.path.exists(f"{workload}.data"):
        print(f"recording {workload}...", file=sys.stderr)
        subprocess.run([str(ROOT / "scripts/record-workload"), workload, "."], check=True,
                       stdout=subprocess.DEVNULL)
    return f"{workload}.data"


def export(data: str, *options: str) -> Command:
    return Command([CPEXPORT, "-q", *options, data, "ours.db"], "ours.db")
