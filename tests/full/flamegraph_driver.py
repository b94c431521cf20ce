"""Uses a page as a person would: with the mouse and the keys, reading text and pixels. It sees none
of the page's code. flamegraph_test.c runs `flamegraph_driver.py BROWSER MODULE.SCENARIO...` in
a test's folder. A word that ends in / is the folder of the scenarios after it."""

import importlib
import json
import math
import os
import subprocess
import sys
import time
import typing

from benchmarks.page.browser import PATIENCE_SECONDS, Browser, Json
from benchmarks.page.chromium import Chromium
from benchmarks.page.firefox import Firefox

ROW_HEIGHT = 19
WIDTHS = [1280, 700, 360]
KINDS = ["user", "kernel", "jit", "inlined", "unknown", "truncated", "skipped"]
KIND_COLOURS = [*KINDS, *(f"{kind}-2" for kind in KINDS), "match", "waiting"]


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"{actual!r} is not {expected!r}")


def expect_in(part: str, text: str) -> None:
    if part not in text:
        raise AssertionError(f"{part!r} is not in {text!r}")


def cpquery(*words: str) -> list[dict[str, Json]]:
    result = subprocess.run(["cpquery", *words, "--format", "json", "--limit", "0"], check=True,
                            capture_output=True)
    rows: list[dict[str, Json]] = json.loads(result.stdout)
    return rows


class Page(Browser):
    def of(self, selector: str, member: str) -> Json:
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def text(self, selector: str) -> str:
        """What is shown of an element, as one line."""
        shown = self.of(selector, "checkVisibility()")
        return " ".join(self.of(selector, "innerText").split()) if shown else ""

    def texts(self, selector: str) -> list[str]:
        found = self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((it) => it.innerText)")
        return [" ".join(text.split()) for text in found]

    def start(self, width: int = 1280, path: str = "page.html", fragment: str = "") -> None:
        self.resize(width, 800)
        self.open(path, fragment)

    def at_each_width(self) -> typing.Iterator[int]:
        for width in WIDTHS:
            self.start(width)
            yield width
            expect(self.of("html", "scrollWidth"), width)

    def show_panel(self, name: str) -> None:
        if not self.of(f"#{name}", "checkVisibility()"):
            self.click(f"[data-panel={name}]")

    def click_key(self, key: str) -> None:
        self.click(f"[data-key={json.dumps(key)}]")

    def go_back(self, how: typing.Callable[[], object]) -> None:
        self.evaluate("window.moved = new Promise((done) => addEventListener('popstate', done)); 0")
        how()
        self.evaluate("moved.then(() => 0)")

    def search(self, query: str) -> str:
        """Gives what the page says of the matches."""
        self.click("#search")
        self.of("#search", "select()")
        self.press("Backspace")
        self.evaluate(f"document.execCommand('insertText', false, {json.dumps(query)})")  # a paste
        return self.text("#matched")

    def described(self) -> str:
        """The name on the card, if that is shown."""
        return "" if self.of("#details", "hidden") else str(self.of("#details h2", "textContent"))

    def selected(self) -> str:
        shown = self.of("#selection", "checkVisibility()")
        return str(self.of("#selection h2", "textContent")) if shown else ""

    def until(self, condition: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline, f"never true: {condition}"
            self.settle()
        self.settle()

    def point(self, row: int, percent: float) -> tuple[float, float]:
        """Rows count from the root's."""
        self.settle()
        box = self.bounds("#canvas")
        offset = (row + 0.15) * ROW_HEIGHT
        rises = self.of("[data-direction=top-down]", "ariaPressed") == "true"
        return (box["x"] + box["width"] * percent / 100,
                box["bottom"] - offset if rises else box["y"] + offset)

    def card_at(self, row: int, percent: float) -> str:
        self.move(*self.point(row, percent))
        return self.text("#details")

    def click_box(self, row: int, percent: float) -> None:
        x, y = self.point(row, percent)
        self.drag(x, y, x)

    def pixels(self, row: int) -> list[list[int]]:
        y = self.point(row, 0)[1] - self.bounds("#canvas")["y"]
        flat = self.evaluate(
            "{ const it = document.querySelector('#canvas'); [...it.getContext('2d')"
            f".getImageData(0, {y} * devicePixelRatio, it.width, 1).data] }}")
        return [flat[at:at + 4] for at in range(0, len(flat), 4)]

    def boxes(self, row: int) -> str:
        """A row as "NAME WIDTH, ...", with widths in percent. Gaps in the paint part the boxes."""
        painted = "".join("x" if pixel[3] else " " for pixel in self.pixels(row))
        boxes, at = [], 0
        for piece in painted.split(" "):
            if piece:
                self.card_at(row, 100 * (at + len(piece) / 2) / len(painted))
                boxes.append(f"{self.described()} {100 * (len(piece) + 1) / len(painted):.0f}")
            at += len(piece) + 1
        return ", ".join(boxes)

    def colours(self, row: int, names: typing.Sequence[str] = KIND_COLOURS) -> list[str]:
        """For each pixel of a row, the nearest of these colours of the style sheet."""
        known = {name: bytes.fromhex(self.evaluate(
            f"getComputedStyle(document.body).getPropertyValue('--{name}')").strip(" #"))
            for name in names}

        def nearest(pixel: list[int]) -> str:
            return min(known, key=lambda name: math.dist(known[name], pixel[:3]))
        return [nearest(it).removesuffix("-2") if it[3] else "nothing" for it in self.pixels(row)]

    def colours_at(self, row: int, percents: list[int],
                   names: typing.Sequence[str] = KIND_COLOURS) -> list[str]:
        colours = self.colours(row, names)
        return [colours[len(colours) * percent // 100] for percent in percents]

    def outline(self) -> dict[str, int]:
        """How many pixels are painted, and the width of the selection's frame, whose sides are the
        only tall strokes in the text's colour."""
        self.settle()
        found: dict[str, int] = self.evaluate("""{
            const it = document.querySelector('#canvas'), { width, height } = it;
            const pixels = it.hidden ? [] :
              new Uint32Array(it.getContext('2d').getImageData(0, 0, width, height).data.buffer);
            const [r, g, b] = getComputedStyle(document.body).color.match(/\\d+/g);
            const ink = (255 << 24 | b << 16 | g << 8 | r) >>> 0;
            const runs = new Int32Array(width), sides = [];
            let painted = 0;
            for (let at = 0; at < pixels.length; at++) {
              const x = at % width;
              if (pixels[at]) painted++;
              runs[x] = pixels[at] === ink ? runs[x] + 1 : 0;
              if (runs[x] === 16) sides.push(x);
            }
            const across = sides.length && Math.max(...sides) - Math.min(...sides) + 1;
            ({ painted, width: across })
        }""")
        return found

    def shows_root(self) -> bool:
        self.settle()
        return bool(abs(self.of("#scroller", "scrollTop")) < 1
                    and self.of("#reset", "ariaDisabled") == "true")

    def expect_bearings(self) -> None:
        """Boxes are drawn, or the page says why not, and any selection is in sight."""
        outline = self.outline()
        expect(outline["painted"] > 1000 or bool(self.text("#empty")), True)
        expect(outline["width"] > 0, bool(self.selected()))


class ChromiumPage(Page, Chromium):
    pass


class FirefoxPage(Page, Firefox):
    pass


def main() -> None:
    with FirefoxPage() if sys.argv[1] == "firefox" else ChromiumPage() as page:
        for word in sys.argv[2:]:
            if word.endswith("/"):
                os.chdir(word)
                continue
            module, scenario = word.split(".")
            try:
                getattr(importlib.import_module(f"flamegraph_{module}"), scenario)(page)
            finally:
                expect(page.errors, [])


if __name__ == "__main__":
    main()
