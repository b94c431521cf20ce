"""Random keys and clicks, after none of which the reader may be lost."""

import random

from flamegraph_driver import Page, expect

KEYS = ["ArrowUp", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter", "Enter", "Escape",
        "Backspace", "Tab", " ", "Shift+N", *"nnnzfdbwerg1234"]
QUERIES = ["set_mark", "mark_", "/^e/", "old_cache", "nothing"]
CONTROLS = "header button, nav button, #bar button, #empty button, #panel :is(button, label)"


def walk(page: Page, path: str, width: int, seed: int, steps: int) -> None:
    chance = random.Random(seed)
    page.start(width, path)
    done = []
    for _ in range(steps):
        done.append(take_step(page, chance))
        try:
            page.expect_bearings()
            if done[-1] == "Escape" and page.evaluate("document.activeElement.id") == "scroller":
                expect(page.shows_root(), True)
        except AssertionError as error:
            raise AssertionError(f"{path} at {page.evaluate('location.hash')}: {done}") from error


def take_step(page: Page, chance: random.Random) -> str:
    """Tells what it did."""
    [kind] = chance.choices(["key", "box", "control", "search", "range"], [12, 2, 4, 2, 1])
    x, y = chance.random(), chance.random()
    if kind == "key":
        key: str = chance.choice(KEYS)
        page.press(key)
        return key
    if kind == "search":
        query = chance.choice(QUERIES)
        page.search(query)
        page.press("Enter")
        return f"/{query}"
    if kind == "control":
        box = page.evaluate(
            f"{{ const all = [...document.querySelectorAll('{CONTROLS}')]"
            "    .filter((it) => it.checkVisibility());"
            f"  const it = all[Math.floor({x} * all.length)];"
            "  it.scrollIntoView({ block: 'nearest' }); it.getBoundingClientRect().toJSON() }")
        left = box["x"] + box["width"] / 2
        page.drag(left, box["y"] + box["height"] / 2, left)
    elif (box := page.bounds("#strip" if kind == "range" else "#scroller"))["width"]:
        left = box["x"] + x * box["width"]
        right = box["x"] + y * box["width"] if kind == "range" else left
        page.drag(left, box["bottom"] - 1 - y * y * (box["height"] - 2), right)
    return f"{kind} {x:.2f} {y:.2f}"


def walks(page: Page) -> None:
    walk(page, "page.html", 1280, 1, 50)
    walk(page, "page.html", 400, 2, 25)
    walk(page, "diff.html", 900, 3, 25)
