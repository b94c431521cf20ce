"""What keeps the reader oriented, mostly on the pages of sketch_server.c."""

from functools import partial

from flamegraph_driver import Page, cpquery, expect, expect_in
from flamegraph_explorer import choose, drag_range, shares, table


def focus(page: Page) -> str:
    return str(page.evaluate("document.activeElement.dataset.key ?? document.activeElement.id"))


def place(page: Page) -> str:
    return page.text("#place").partition(" of ")[0]


def check_matches(page: Page) -> None:
    for way_back in partial(page.click, "#reset"), partial(page.press, "Escape"):
        page.start()
        page.search("set_mark")
        page.press("Enter", "Enter", *"n" * 10)
        expect([place(page), page.selected()], ["12", "set_mark"])
        page.expect_bearings()
        page.press("Enter")
        way_back()
        expect([page.shows_root(), page.boxes(1)], [True, "main 100"])
    for button, number in ("next", "13"), ("previous", "12"):
        page.click(f"#{button}")
        expect(place(page), number)
    # The match is wide enough to read, and nothing covers its callers.
    expect(page.outline()["width"] >= 58, True)
    expect(page.bounds("#bar")["top"] >= page.bounds("#canvas")["bottom"], True)
    expect(page.described(), "")

    shown = [page.text("#selection"), page.outline()["width"]]
    page.reload()
    expect([page.text("#selection"), page.outline()["width"]], shown)
    for by_search in True, False:
        page.click("#next")
        page.press("d")
        expect(page.texts("h2.function"), [page.selected()])
        if by_search:
            page.search("parse")
        else:
            page.press("Escape", "Escape")
        expect(page.texts("h2.function"), [])


def check_search_field(page: Page) -> None:
    page.start()
    page.search("nothing")
    page.press("Enter", "b", "t")
    expect([focus(page), page.of("#search", "value")], ["search", "nothingbt"])


def check_who(page: Page) -> None:
    page.start()
    page.show_panel("who")
    key = "[data-key='process/app/21']"
    top = page.bounds(key)["top"]
    choose(page, "process/app/21")
    expect([page.bounds(key)["top"], page.of(key, "checked")], [top, True])
    page.click("#chips button")
    page.of("[data-key='process/app/10']", "focus()")
    page.press("Enter")
    expect_in("workertid 11", "|".join(shares(page)))


def check_strip(page: Page) -> None:
    tallest = ("{ const it = document.querySelector('#strip-canvas');"
               "  it.getContext('2d').getImageData(0, 0, it.width, 2).data.some(Boolean) }")
    page.start(fragment="#only=process/app/21")
    expect(page.evaluate(tallest), True)
    box = page.bounds("#strip")
    page.move(box["x"] + 1, box["y"] + 9)
    expect_in("0 – 0.002 s", page.text("#strip-times"))
    page.button(box["x"] + 1, box["y"] + 9, True)
    page.move(box["x"] + box["width"] / 2, box["y"] + 9)
    times = page.text("#strip-times")
    page.button(box["x"] + box["width"] / 2, box["y"] + 9, False)
    expect_in(page.texts("#chips button")[1], times)

    page.start()
    page.press("r", *["ArrowRight"] * 5)
    page.go_back(lambda: page.press("Backspace"))
    expect(page.text("#chips"), "")


def check_long_history(page: Page) -> None:
    """A browser keeps 50 entries."""
    page.start()
    page.press(*"b" * 55)
    for left in reversed(range(55)):
        page.press("Backspace")
        page.until(f"{'!' * (1 - left % 2)}document.querySelector('[data-direction=bottom-up]')"
                   ".matches('[aria-pressed=true]')")
    expect(page.of("#back", "ariaDisabled"), "true")


def check_waits(page: Page) -> None:
    page.start()
    page.show_panel("who")
    expect(page.texts("#who h2"), ["Process"])
    page.click_key("off-cpu")
    waits = cpquery("out.db", "top", "--off-cpu", "--by", "pid")
    for row, line in zip(waits, shares(page)[1:4], strict=True):
        expect_in(f"{row['self_samples']} waits · longest ", line)
    page.show_panel("functions")
    expect_in("159 waits · longest ", page.text("[data-key='ranking accept']"))

    page.start(fragment="#only=process/app/21&time=0,0.1")
    expect_in("No samples of cpu-clock pass the filters (Process: app pid 21", page.text("#empty"))
    page.click_key("remedy")
    expect(page.boxes(1), "main 100")


def check_comparison(page: Page) -> None:
    page.start(path="diff.html")
    for ranking, first in ("growth", "new_cache"), ("fall", "old_cache"):
        page.click_key(f"rank {ranking}")
        expect(table(page, "ranking")[0][0], first)
    page.search("old_cache")
    page.press("Enter")
    expect(page.selected(), "old_cache")
    page.expect_bearings()


def server(page: Page) -> None:
    check_matches(page)
    check_search_field(page)
    check_who(page)
    check_strip(page)
    check_long_history(page)
    check_waits(page)
    check_comparison(page)


def many_processes(page: Page) -> None:
    page.start()
    page.click("#who-search")
    page.press("s", "ArrowDown")
    expect([len(shares(page)), focus(page)], [2, "process/sort"])
    window = drag_range(page, 0.3, 0.4)
    ran = cpquery("out.db", "top", "--by", "pid", "--comm", "ls", "--time", window)
    expect_in(f"ls{len(ran)} processes", "|".join(shares(page)))


def merged(page: Page) -> None:
    page.start()
    expect([line.split()[0] for line in shares(page)[-2:]],
           ["…/monday/perf.data", "…/tuesday/perf.data"])
    expect(page.texts("#faults button"),
           ["5 samples lost (20.00%)", "3 stacks with gaps in 1 of 2 recordings",
            "2 stacks repaired in 1 of 2 recordings", "uncertain JIT names in 1 of 2 recordings"])
    page.press("3")
    expect_in("in …/monday/perf.data", page.text("#missing"))
    expect(page.text("#missing").count("%"), 1)
    page.start(fragment="#only=host/west")
    expect(page.texts("#faults button"), ["1 sample lost (9.09%)"])
    page.start(path="waits.html")
    expect_in("2 of 3 recordings lack waits", page.text("#faults"))


def names(page: Page) -> None:
    page.start()
    expect([text.replace("[JIT]", "") for text in page.texts("#ranking .name")[1:6]],
           ["std::operator< <…>",
            "…vector<…>::push_back …vector<Apple, std::allocator<Apple> >::push_back",
            "…vector<…>::push_back …vector<Pear, std::allocator<Pear> >::push_back",
            "twin at 0x10000700", "twin at 0x10000800"])
    expect(page.search(r"/(\w+_?)+alloc$/"), "No match")
    expect_in("One or more frames are missing here", page.card_at(2, 1))
    expect(page.colours_at(2, [1]), ["skipped"])
    expect_in("Gaps in stacks", page.text("#legend"))
