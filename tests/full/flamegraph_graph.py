"""What the graph must do, on the pages that flamegraph_test.c makes."""

import re

from flamegraph_driver import ROW_HEIGHT, Page, expect, expect_in

TOP_ROW = "[truncated] 10, main 90"
CHANGE_COLOURS = ["less", "same", "more"]


def after(page: Page, *keys: str) -> str:
    page.press(*keys)
    return page.selected()


def check_drawing(page: Page) -> None:
    expect(page.text("h1"), "perf record -g ./app")
    expect(page.text("#summaries"), "cpu-clock · 100 ms · 100 samples · --pid 10")
    expect(page.boxes(0), "all 100")
    expect(page.boxes(1), TOP_ROW)
    expect(page.boxes(2), "walk 10, io 20, run 30, walk 40")
    expect(page.boxes(3), "read 20, script 15, twin 4, twin 6, unknown 5, step 10, walk 25")
    expect(page.boxes(5), "")
    expect(page.colours_at(3, [20, 40, 57]), ["kernel", "user", "unknown"])
    expect(page.text("#legend"),
           "User75.00% self Kernel20.00% self Unnamed5.00% self Cut stacks10.00%")
    expect_in("outer frames of these stacks are missing", page.card_at(1, 5))
    expect_in("2 places with no name, which may be many functions", page.card_at(3, 57))
    expect_in("Total 40.00% 40 ms 40 samples Self 5.00% 5 ms 5 samples Total, all paths 50.00% "
              "50 ms 50 samples Self, all paths 40.00% 40 ms 40 samples", page.card_at(2, 80))


def check_zoom(page: Page) -> None:
    page.click_box(2, 80)
    page.settle()
    expect([page.selected(), page.described()], ["walk", ""])
    expect([page.boxes(1), page.boxes(2)], ["main 100", "walk 100"])
    page.click_box(3, 50)
    expect(page.boxes(3), "walk 100")
    page.go_back(lambda: page.click("#back"))
    expect_in("step", page.card_at(3, 10))
    page.click_box(0, 50)
    expect(page.boxes(1), TOP_ROW)
    page.click_box(1, 5)
    page.click("#reset")
    expect(page.boxes(1), TOP_ROW)


def check_search(page: Page) -> None:
    expect(page.search(" WALK "), "50.00% in 1 function")
    expect(page.colours_at(3, [90, 20]), ["match", "kernel"])
    expect(page.search("/^(io|read|twin)$/"), "30.00% in 4 functions")
    found, field = page.bounds("#matched"), page.bounds("#search")
    expect(page.of("#found", "scrollWidth"), page.of("#found", "clientWidth"))
    expect(found["left"] >= 0 and found["right"] <= page.of("html", "clientWidth"), True)
    expect(found["right"] <= field["left"] or found["left"] >= field["right"]
           or found["top"] >= field["bottom"], True)
    expect(page.search("[trunc"), "10.00% in 1 function")
    expect(page.search("all"), "No match")
    expect(page.search("/(/"), "Not a regular expression")
    expect(page.search(""), "")


def check_matches(page: Page) -> None:
    def place(*keys: str) -> str:
        page.press(*keys)
        return f"{page.text('#place')}: {page.text('#selection td')}"

    page.search("walk")
    expect(place("Enter"), "1 of 4: 40.00%")
    expect(place("n"), "2 of 4: 25.00%")
    expect(place("Enter"), "2 of 4: 25.00%")
    expect(page.text("#matched"), "50.00% in 1 function, 25.00% outside the zoom")
    expect([place("n"), place("n"), place("n")],
           ["3 of 4: 25.00%", "4 of 4: 10.00%", "1 of 4: 40.00%"])
    page.press("z")
    expect(page.search("twin"), "10.00% in 2 functions, all outside the zoom")
    expect(place("Shift+Enter"), "2 of 2: 4.00%")
    expect(place("Shift+N"), "1 of 2: 6.00%")

    page.press("Enter", "/", "Escape")
    expect([page.boxes(1), page.text("#matched")], [TOP_ROW, "10.00% in 2 functions"])
    page.press("Escape")
    expect([page.text("#matched"), page.selected()], ["", ""])


def check_keys(page: Page) -> None:
    expect(after(page, "ArrowUp"), "main")
    expect(after(page, "ArrowUp"), "walk")
    expect(after(page, "ArrowLeft"), "run")
    expect(after(page, "ArrowUp", "ArrowLeft"), "read")
    expect(after(page, "ArrowDown"), "io")
    page.press("Enter", "f")
    expect([page.boxes(3), page.text("#matched")], ["read 100", "20.00% in 1 function"])
    page.go_back(lambda: page.press("Backspace"))
    page.go_back(lambda: page.press("Backspace"))
    expect([page.boxes(1), page.text("#matched")], [TOP_ROW, ""])

    expect(after(page, "b"), "io")
    expect(page.boxes(1), "walk 40, read 20, script 15, step 10, twin 6, unknown 5, twin 4")
    expect_in("walk 25, [truncated] 10, main 5, io 20", page.boxes(2))
    expect_in("This chain 25.00% 25 ms 25 samples", page.card_at(2, 10))
    page.search("main")
    page.press("Enter")
    expect(page.text("#place"), "1 of 8")
    page.click("[data-direction=top-down]")
    page.press("Escape")


def check_theme(page: Page) -> None:
    background = "getComputedStyle(document.body).backgroundColor"
    expect(page.evaluate(background), "rgb(255, 255, 255)")
    page.press("t")
    expect(page.evaluate(background), "rgb(20, 23, 28)")
    page.resize(632, 800, scale=2)
    expect(page.colours_at(3, [20]), ["kernel"])
    # The scrollbar's width is the browser's own.
    expect(page.of("#canvas", "width"), 2 * page.of("#canvas", "clientWidth"))
    page.press("?")
    expect_in("Zoom to the selection", page.text("#keys"))


def controls(page: Page) -> None:
    for _ in page.at_each_width():
        check_drawing(page)
        check_zoom(page)
        check_search(page)
        check_matches(page)
        check_keys(page)
    check_theme(page)


def hostile_names(page: Page) -> None:
    names = ["\"'\\ \t\u2028\U0001f525", "%s ${x} $& {{x}}&zoom=1+%41",
             "<!-- style, data and script -->", "<!--<script>",
             "</script><img src=x onerror=alert(1)>"]
    page.start()
    expect(page.boxes(1), ", ".join(f"{name} 20" for name in names))
    expect(page.text("h1"), "perf </title><i>")
    expect(page.text("#summaries"), "<u> · 5,000,000 <s> · 5 samples · --comm <em>/a,b")
    page.press("3")
    expect_in("<b>remedy", page.text("#missing"))
    page.press("1", " ", "g", "ArrowUp")
    for name in names:
        page.press("f", "d")
        page.reload()
        expect(page.text("#matched"), "20.00% in 1 function")
        expect(page.of("h2.function", "textContent"), name)
        expect_in("Process: <em>/a,b", page.text("#chips"))
        expect(page.texts("img, b:not(#place), u, s, em, h1 *"), [])
        page.press("n", "ArrowRight")

    page.start(fragment="#zoom=0.1e9.x&run=3-1&time=NaN,&only=__proto__&event=<img>&sort=%ff"
               "&function=constructor&panel=constructor&widths=toString&search=%3Cimg%3E")
    expect([page.boxes(0), page.text("#matched"), page.texts("img")], ["all 100", "No match", []])
    expect_in("Content Security Policy", page.evaluate("try { eval('0') } catch (e) { `${e}` }"))


def inlined(page: Page) -> None:
    page.start()
    expect(page.boxes(2), "walk 10, io 20, run 30, walk 40")
    expect(page.colours_at(2, [20, 45, 80]), ["user", "inlined", "user"])
    expect_in("Inlined", page.text("#legend"))


def empty(page: Page) -> None:
    page.start()
    page.press("ArrowUp", "ArrowLeft", "Enter", "b", "n", "f", "d", "r", "1", "2", "Escape")
    expect(page.text("main"),
           "The page was made with --pid 999, which keeps no samples of cpu-clock:pH.")
    expect(page.search("x"), "No match")


def deep_and_narrow(page: Page) -> None:
    page.start()
    expect(page.search("recurse"), "70.00% in 1 function")
    page.search("needle")
    expect(page.colours(1).count("match"), 1)
    page.press("Enter")
    expect([page.boxes(1), page.boxes(2)], ["wood 100", "needle 100"])

    page.press("Escape", "b")
    expect(page.colours(1).count("match"), 1)
    expect_in("3,001 narrow boxes Click to open them.", page.card_at(1, 85))
    expect_in("Together 30.00%", page.text("#details"))
    page.click_box(1, 85)
    expect_in("376 narrow boxes", page.card_at(1, 5))
    page.click_box(1, 5)
    page.reload()
    expect_in("small", page.card_at(1, 50))
    page.search("small")
    page.press("Shift+Enter")
    expect(page.text("#place"), "3,000 of 3,000")

    page.search("innermost")
    page.press("Enter")
    expect(after(page, "b"), "innermost")
    expect(page.of("#scroller", "scrollTop") < -3900 * ROW_HEIGHT, True)
    page.wheel(*page.point(5, 10), 2000)
    page.until("scroller.scrollHeight + scroller.scrollTop > 2000")
    expect_in("recurse", page.card_at(5, 10))

    # The panel takes half of the graph's height.
    for keys, scrolls in (["ArrowUp"] * 20, True), (["ArrowUp"] * 20 + ["Enter"], False):
        page.start(700)
        page.press(*keys)
        scroll = page.of("#scroller", "scrollTop")
        page.press("d")
        page.settle()
        expect([page.selected(), page.of("#scroller", "scrollTop") != scroll],
               ["recurse", scrolls])


def diff(page: Page) -> None:
    for _ in page.at_each_width():
        expect(page.texts("#summaries p"), ["Before: cpu-clock · 100 ms · 4 samples · 1 recording",
                                            "After: cpu-clock · 400 ms · 8 samples · 2 recordings"])
        expect(page.boxes(2), "added 20, grew 50, script 10, shrank 20")
        expect(page.colours_at(2, [40, 75, 90], CHANGE_COLOURS), ["more", "same", "less"])
        expect(page.text("#legend"), "Change in share −30.00 pt+30.00 pt")
        expect_in("Total +30.00 pt 20.00% → 50.00% 20 ms → 200 ms", page.card_at(2, 40))
        page.click_box(2, 10)
        page.click("[data-widths=before]")
        expect(page.boxes(2), "grew 20, removed 30, script 10, shrank 40")
        page.press("w", "w", "b")
        expect(page.boxes(1), "grew 35, shrank 30, removed 15, added 10, script 10")
        expect(page.search("grew"), "20.00% → 50.00% in 1 function")

    page.start(path="absolute.html")
    expect_in("2 recordings · 200 ms each", page.text("#summaries"))
    expect(page.colours_at(2, [40, 90], CHANGE_COLOURS), ["more", "same"])
    expect_in("Total +80 ms 20 ms → 100 ms", page.card_at(2, 40))
    expect(page.texts("#ranking td:first-child")[:4], ["+80 ms", "+40 ms", "−30 ms", "+10 ms"])

    page.start(path="renamed.html")
    expect(page.search("grew"), "20.00% → 50.00% in 2 functions")
    page.start(path="by_name.html")
    expect(page.search("grew"), "20.00% → 50.00% in 1 function")


def two_builds(page: Page) -> None:
    page.start()
    expect_in("in 1 function", page.search("/^leaf$/"))
    expect(after(page, "Enter"), "leaf")
    shares = re.findall(r"Total \S+ pt (\S+)% → (\S+)%", page.text("#selection"))
    expect([float(share) > 50 for share in shares[0]], [True, True])
    expect(after(page, "ArrowDown"), "mid")
