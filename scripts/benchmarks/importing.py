"""Importing the text of `deep`, beside the `perf script` that writes it; and a tenth of it."""

import os
import subprocess

from .common import Command, export, print_heading, print_row, race, recording


def measure(runs: int) -> None:
    script = Command(["sh", "-c", f"perf script -f --no-inline -i {recording('deep')} >deep.txt"])
    script.run()
    size = os.path.getsize("deep.txt")
    subprocess.run(f"head -c {size // 10} deep.txt | sed '$d' >tenth.txt", shell=True, check=True)
    whole, tenth = export("deep.txt"), export("tenth.txt")
    race([whole, tenth], [script], runs - 1 or 1)
    print_heading("Text of", "MB", "Import", "`perf script`", "Peak MB")
    print_row("deep", f"{size / 1e6:.0f}", f"{whole.median:.2f} s", script.against(whole),
              f"{whole.peak_mb:.0f}")
    print_row("its first tenth", f"{size / 1e7:.0f}", f"{tenth.median:.2f} s", "",
              f"{tenth.peak_mb:.0f}")
    for text in "deep.txt", "tenth.txt":
        os.remove(text)
