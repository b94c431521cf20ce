"""What can be done with a headless browser, for the page's benchmark and its tests. The mouse and
the keys enter it as a person's do."""

import abc
import json
import pathlib
import typing

Json = typing.Any
PATIENCE_SECONDS = 60


class Browser(abc.ABC):
    """One tab. `errors` collects what its pages throw."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self._openings = 0

    @abc.abstractmethod
    def close(self) -> None: ...

    @abc.abstractmethod
    def evaluate(self, expression: str) -> Json:
        """Its value, or that of the promise that it gives."""

    @abc.abstractmethod
    def resize(self, width: int, height: int, scale: int = 1) -> None: ...

    @abc.abstractmethod
    def load(self, address: str | None) -> None:
        """None reloads."""

    @abc.abstractmethod
    def move(self, x: float, y: float) -> None: ...

    @abc.abstractmethod
    def button(self, x: float, y: float, down: bool) -> None: ...

    @abc.abstractmethod
    def wheel(self, x: float, y: float, distance: int) -> None: ...

    @abc.abstractmethod
    def strike(self, key: str, held: str) -> None:
        """`held` is "Shift", "Ctrl" or empty."""

    def __enter__(self) -> typing.Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def settle(self) -> None:
        """Waits until the next frame has been drawn."""
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def open(self, path: str, fragment: str = "") -> None:
        """Loads the page anew: the query keeps it from passing for a move within the last one."""
        self._openings += 1
        self.load(f"{pathlib.Path(path).resolve().as_uri()}?{self._openings}{fragment}")
        self.settle()

    def reload(self) -> None:
        self.load(None)
        self.settle()

    def drag(self, x: float, y: float, to_x: float) -> None:
        self.button(x, y, True)
        if to_x != x:
            self.move(to_x, y)
        self.button(to_x, y, False)

    def bounds(self, selector: str) -> dict[str, float]:
        found: dict[str, float] = self.evaluate(
            f"{{ const it = document.querySelector({json.dumps(selector)});"
            "  it.scrollIntoView({ block: 'nearest' }); it.getBoundingClientRect().toJSON() }")
        return found

    def click(self, selector: str) -> None:
        box = self.bounds(selector)
        assert box["width"], f"{selector} is not shown"
        x = box["x"] + box["width"] / 2
        self.drag(x, box["y"] + box["height"] / 2, x)

    def press(self, *keys: str) -> None:
        """A key is a letter or a name, such as "Enter", perhaps after "Shift+" or "Ctrl+"."""
        for chord in keys:
            held, key = chord.split("+") if "+" in chord[:-1] else ("", chord)
            self.strike(key, held)
