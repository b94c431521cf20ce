"""What the filters and the panels must do. Their figures are held to cpquery's."""

from benchmarks.page.browser import Json
from flamegraph_driver import Page, cpquery, expect, expect_in


def table(page: Page, name: str) -> list[tuple[str, list[float]]]:
    """Each row's name and figures."""
    while page.texts(f"[data-key='more {name}']"):
        page.click_key(f"more {name}")
    rows = page.evaluate(
        f"[...document.querySelectorAll('#{name} tbody tr')].map((row) => [...row.cells].map("
        "(cell) => (cell.querySelector('button') ?? cell).firstChild.textContent))")
    return [(cells[-1], [float(cell.strip("<%pt ").replace("−", "-")) for cell in cells[:-1]])
            for cells in rows]


def expect_figures(shown: list[tuple[str, list[float]]], rows: list[dict[str, Json]], name: str,
                   *columns: str) -> None:
    """The two round a half differently. The page joins the unnamed places, and cpquery does not."""
    ours = sorted(row for row in shown if row[0] != "unknown")
    theirs = sorted((row[name], [row[it] for it in columns]) for row in rows
                    if row[name] != "unknown")
    expect(bool(theirs), True)
    expect([it for it, _ in ours], [it for it, _ in theirs])
    expect([(a, b) for a, b in zip(ours, theirs)
            if any(abs(x - y) > 0.011 for x, y in zip(a[1], b[1]))], [])


def expect_top(page: Page, *options: str) -> None:
    page.show_panel("functions")
    expect_figures(table(page, "ranking"), cpquery("out.db", "top", *options), "function",
                   "self_percent", "total_percent")


def choose(page: Page, *keys: str) -> None:
    page.show_panel("who")
    for key in keys:
        page.click_key(key)


def drag_range(page: Page, start: float, stop: float) -> str:
    """Gives the range for --time, which includes its end."""
    box = page.bounds("#strip")
    page.drag(box["x"] + start * box["width"], box["y"] + 10, box["x"] + stop * box["width"])
    return chosen_range(page)


def chosen_range(page: Page) -> str:
    first, _, end, _ = next(it for it in page.texts("#chips button") if "–" in it).split()
    return f"+{round(float(first) * 1e9)}ns,+{round(float(end) * 1e9) - 1}ns"


def shares(page: Page) -> list[str]:
    page.show_panel("who")
    return page.texts("#who label")


def check_who(page: Page) -> None:
    expect(shares(page), ["app2 processes 100.00%", "apppid 10 90.00%", "apppid 20 10.00%"])
    choose(page, "process/app/20")
    expect(page.text("#summaries"), "cpu-clock:pH · 10 ns · 3 samples · 10.00% of all")
    expect(page.boxes(1), "leaf 40, main 60")
    expect_top(page, "--pid", "20")
    choose(page, "open process/app/10", "process/app/10/11 worker")
    expect_top(page, "--comm", "worker,child")
    page.click("#chips button")
    expect_top(page, "--comm", "worker")
    page.click("#chips button")


def check_address(page: Page) -> None:
    choose(page, "process/app/10")
    window = drag_range(page, 0.4, -0.01)
    expect_top(page, "--pid", "10", "--time", window)
    page.click("[data-direction=bottom-up]")
    page.click_box(1, 10)
    page.search("helper")

    def view() -> list[str]:
        return [page.text("header"), page.text("#matched"), page.boxes(1), page.text("#panel")]

    shown = view()
    expect(shown[2], "leaf 100")
    page.reload()
    expect(view(), shown)
    for _ in range(4):
        page.go_back(lambda: page.evaluate("history.back()"))
    expect([page.boxes(1), page.text("#matched")], ["main 100", ""])
    for _ in range(4):
        page.go_back(lambda: page.evaluate("history.forward()"))
    expect(view(), shown)
    page.open("page.html", page.evaluate("location.hash"))
    expect(view(), shown)
    page.press("Escape", "Escape", "Escape")
    expect(page.text("#chips"), "")


def check_function(page: Page, name: str, *options: str) -> None:
    page.show_panel("functions")
    page.click_key(f"ranking {name}")
    for report, other in ("callers", "caller"), ("callees", "callee"):
        expect_figures(table(page, report), cpquery("out.db", report, name, *options), other,
                       "percent")


def check_table(page: Page) -> None:
    page.show_panel("functions")
    for heading, first in ("Total", "main"), ("Function", "copy"), ("Self", "leaf"):
        page.click_key(heading)
        expect(table(page, "ranking")[0][0], first)
    check_function(page, "walk")
    page.click_key("copy")
    page.click("#search")
    page.press("Ctrl+v")
    expect(page.of("#search", "value"), "walk")
    page.click_key("ranking walk")
    page.click_key("callees helper")
    expect(page.text("h2.function"), "helper")
    page.click_key("all")
    expect([name for name, _ in table(page, "ranking")], ["walk"])
    page.press("Escape")


def filters(page: Page) -> None:
    for _ in page.at_each_width():
        expect(page.colours_at(1, [50]), ["jit"])
        expect_top(page)
        check_who(page)
        check_table(page)
        check_address(page)
        expect(page.texts("#event option"), ["cpu-clock:pH", "page-faults", "elapsed"])
        page.press("e")
        expect_top(page, "-e", "page-faults")

    page.start()
    page.press("1", "ArrowDown", "ArrowDown", " ", "r", "ArrowLeft", *["ArrowLeft"] * 8,
               *["Shift+ArrowRight"] * 3, "Ctrl+ArrowRight")
    expect_top(page, "--pid", "20", "--time", chosen_range(page))
    page.press("Escape", "2", "Tab", "Enter", "ArrowDown", "ArrowDown", "Enter")
    expect(page.text("h2.function"), "main")
    page.press("Enter", "2")
    expect([page.text("#panel"), page.evaluate("document.activeElement.id")], ["", "scroller"])

    page.start()
    page.click_box(1, 1)
    choose(page, "process/app/10")
    expect(page.of("#reset", "ariaDisabled"), "true")
    page.press("Escape")
    expect(page.evaluate("location.hash"), "#panel=who")

    for beyond in "100,200", "-2,-1":
        page.start(fragment=f"#time={beyond}")
        expect(page.text("#chips"), "")

    page.start(path="shaped.html")
    expect(page.boxes(1), "app 100")
    page.press("e")
    expect([page.text("#summaries"), page.boxes(3)],
           ["page-faults · 2 samples · --hide walk", "leaf 50, parse 50"])


def waits(page: Page) -> None:
    for _ in page.at_each_width():
        expect(page.texts("#event option"),
               ["wall", "cpu-clock", "sched:sched_switch", "sched:sched_waking", "off-cpu",
                "elapsed"])
        expect_in("main 50", page.boxes(1))
        expect(page.colours_at(1, [8, 20, 60, 95]), ["jit", "waiting", "jit", "waiting"])
        expect_in("Total 50.00% 100 ms … waiting 40.00% 80 ms", page.card_at(1, 20))
        expect_in("Waiting55.00%", page.text("#legend"))
        expect_top(page, "--wall")
        choose(page, "state/sleeping")
        expect_top(page, "--wall", "--state", "sleeping")
        page.click("#chips button")
        window = drag_range(page, 0.12, 0.62)
        expect_top(page, "--wall", "--time", window)
        page.of("#event", "focus()")
        page.press(*["ArrowDown"] * 4)
        expect_top(page, "--off-cpu", "--time", window)


def spans(page: Page) -> None:
    def time(nanoseconds: int) -> str:
        step, unit = (1e9, "s") if nanoseconds >= 1e9 else (1e6, "ms")
        return f"{round(nanoseconds / step, 2):g} {unit}"

    def choose_spans(key: str) -> None:
        page.show_panel("spans")
        page.click_key(key)

    page.start()
    page.press("4")
    for row, line in zip(cpquery("out.db", "latency"), page.texts("#spans li"), strict=True):
        expect_in(f"{row['name']}custom {row['count']} spans · {time(row['total_ns'])} in all · "
                  f"longest {time(row['max_ns'])}", line)
        expect_in(" ".join(f"p{it} {time(row[f'p{it}_ns'])}" for it in (50, 90, 99)), line)
    choose_spans("custom:handle")
    expect_top(page, "--during", "handle")
    page.click_key("wall")
    for name, limit in ("handle", "p50"), ("query", "p99"), ("handle", "p90"):
        choose_spans(f"{limit} custom:{name}")
        expect_top(page, "--wall", "--during", name, "--slower-than", limit)
    expect_in("During handle, slower than p90", page.text("#chips"))
    choose(page, "process/app/10")
    window = drag_range(page, 0.1, 0.5)
    page.reload()
    expect_top(page, "--wall", "--during", "handle", "--slower-than", "p90", "--pid", "10",
               "--time", window)
    page.press("Escape")
    expect(page.text("#chips"), "")

    page.start(path="diff.html", fragment="#during=custom:handle&slower=p50")
    rows = cpquery("out.db", "diff", "after.db", "--during", "handle", "--slower-than", "p50")
    expect_figures(table(page, "ranking"), rows, "function", "self_change", "total_change")


def elapsed(page: Page) -> None:
    page.start()
    page.of("#event", "focus()")
    page.press("e")
    expect_top(page, "--elapsed")
    choose(page, "process/app/10")
    expect_top(page, "--elapsed", "--pid", "10", "--time", drag_range(page, 0.2, 0.7))
    page.start(path="elapsed.html")
    expect(page.texts("#event option")[:2], ["elapsed", "cpu-clock"])
    expect_top(page, "--elapsed", "--during", "query")


def hosts(page: Page) -> None:
    for _ in page.at_each_width():
        page.show_panel("who")
        expect(page.texts("#who h2"), ["Process", "Host", "Recording", "release"])
        choose(page, "host/west")
        expect_top(page, "--host", "west")
        choose(page, "label:release/2")
        expect_top(page, "--host", "west", "--label", "release=2")
        expect_in("east 50.00%", "|".join(shares(page)))
        expect_top(page, "--host", "west", "--label", "release=2", "--time",
                   drag_range(page, 0.5, -0.01))


def comparison(page: Page) -> None:
    page.start()
    shown = table(page, "ranking")
    expect_figures(shown, cpquery("before.db", "diff", "after.db"), "function", "self_change",
                   "total_change")
    expect([abs(figures[0]) for _, figures in shown], [30, 30, 20, 20, 0, 0])
    page.click_key("ranking grew")
    page.start(360, fragment=page.evaluate("location.hash"))
    expect(page.text("h2.function"), "grew")


def lines(page: Page) -> None:
    for _ in page.at_each_width():
        expect_top(page)
        check_function(page, "sift_down")
        rows = [{**row, "place": f"{row['file']}:{row['line']}" if row["line"] else "(no line)"}
                for row in cpquery("out.db", "lines", "sift_down")]
        expect_figures(table(page, "lines"), rows, "place", "self_percent", "total_percent")
        page.press("n")
        expect_in("words.c:", page.text("#selection"))


def many_processes(page: Page) -> None:
    """The page was made under a goal for its size."""
    page.start()
    expect_in("to keep this file small", page.text("#time-note"))
    expect(shares(page), [f"{row['process']}1,000 processes {row['self_percent']:.2f}%"
                          for row in cpquery("out.db", "top", "--by", "process")])
    expect_top(page)
    expect_top(page, "--time", drag_range(page, 0.3, 0.6))
    page.click("#chips button")
    choose(page, "open process/ls", "more process/ls")
    expect(len(shares(page)), 2 + 115)
    page.click("#who-search")
    page.press(*"pid 1234")
    choose(page, "process/ls/1234")
    expect_top(page, "--pid", "1234")
    page.reload()
    page.show_panel("who")
    expect(page.texts("#who label:has(:checked) .name"), ["lspid 1234"])
    page.click("#who-search")
    page.press("x", "Escape")
    expect([page.of("#who-search", "value"), page.text("#chips")], ["", "Process: ls pid 1234"])


def missing(page: Page) -> None:
    for _ in page.at_each_width():
        expect(page.text("#faults"), "1 sample lost (5.00%) 1 stack cut unnamed code")
        page.click("#faults button")
        expect_in("Record with a larger one (-m)", page.text("#missing"))

    for path, reason, has_strip, has_threads in [("sums.html", "no single samples", False, False),
                                                 ("untimed.html", "--timestamp", False, True),
                                                 ("format_1.html", "Nothing", True, True)]:
        page.start(path=path)
        expect([page.boxes(0), page.of("#strip", "checkVisibility()"), bool(shares(page))],
               ["all 100", has_strip, has_threads])
        page.press("3")
        expect_in(reason, page.text("#missing"))
