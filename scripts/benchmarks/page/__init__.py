"""The page: making it, beside perf report, and its size and speed in headless Chromium."""

import os
import statistics
import time
import typing

from ..common import (CPQUERY, Command, export, install_packages, print_heading, print_row, race,
                      recording)
from .chromium import Chromium


def until_drawn(browser: Chromium, action: typing.Callable[[], None]) -> float:
    started = time.perf_counter()
    action()
    browser.settle()
    return time.perf_counter() - started


def time_page(browser: Chromium) -> tuple[float, float]:
    """Opening, and the slowest of four changes of filter, with the table of functions shown."""
    opening = until_drawn(browser, lambda: browser.open("page.html", "#panel=functions"))
    strip = browser.bounds("#strip")
    x, y, width = strip["x"], strip["y"] + 10, strip["width"]
    changes = [until_drawn(browser, lambda: browser.drag(x + width / 20, y, x + width * 0.95))]
    browser.press("1")
    changes.append(until_drawn(browser, lambda: browser.press(" ")))
    browser.press("2", "b")
    changes.append(until_drawn(browser, lambda: browser.drag(x + width / 10, y, x + width * 0.9)))
    changes.append(until_drawn(browser, lambda: browser.press("Escape")))
    return opening, max(changes)


def measure(runs: int) -> None:
    install_packages("browsers")
    print_heading("Page of", "cpquery flamegraph", "perf report --stdio -g none --no-children",
                  "MB", "Opens in", "Slowest filter")
    for workload in "wide", "deep":
        data = recording(workload)
        export(data).run()
        ours = Command([CPQUERY, "ours.db", "flamegraph", "-o", "page.html"])
        perf = Command(["perf", "report", "-f", "--stdio", "-g", "none", "--no-children",
                        "-i", data])
        race([ours], [perf], runs)
        with Chromium() as browser:
            browser.resize(1280, 800)
            times = [time_page(browser) for _ in range(3 * runs)]
            if browser.errors:
                raise RuntimeError(browser.errors[0])
        print_row(workload, f"{ours.median:.2f} s", perf.against(ours),
                  f"{os.path.getsize('page.html') / 1e6:.1f}",
                  *(f"{statistics.median(column):.2f} s" for column in zip(*times)))
