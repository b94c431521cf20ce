// What the pages that flamegraph_test.c makes must do.

const KINDS = ["user", "kernel", "jit", "inlined", "unknown", "truncated"];
const KIND_COLOURS = [...KINDS, ...KINDS.map((kind) => `${kind}-2`), "match"];
const CHANGE_COLOURS = ["less", "same", "more"];

function checkDrawing() {
  expect(textOf("h1"), "perf record -g ./app");
  expect(textOf("#summaries"), "cpu-clock · 100 ms · 100 samples · --pid 7");
  expect(boxesIn(0), "all 100");
  expect(boxesIn(1), "[truncated] 10, main 90");
  expect(boxesIn(2), "walk 10, io 20, run 30, walk 40");
  expect(boxesIn(3), "read 20, script 15, twin 4, twin 6, unknown 5, inlined_step 10, walk 25");
  expect(boxesIn(5), "");
  expect(
    [20, 40, 47, 57, 65].map((percent) => colourAt(3, percent, KIND_COLOURS)),
    ["kernel", "jit", "user", "unknown", "inlined"],
  );
  expect(colourAt(5, 50, KIND_COLOURS), "nothing");
  expect(
    textOf("#legend"),
    "User50.00% self Inlined10.00% self JIT15.00% self Kernel20.00% self Unnamed5.00% self " +
      "Cut stacks10.00%",
  );
  expect(detailsAt(1, 5).includes("outer frames of these stacks are missing"), true);
  expect(
    detailsAt(2, 80),
    "walk app · User walk.c:12, 11, 10 Total 40.00% 40 ms 40 samples Self 5.00% 5 ms 5 samples " +
      "Total, all paths 50.00% 50 ms 50 samples Self, all paths 40.00% 40 ms 40 samples",
  );
}

function checkZoom() {
  click(2, 80);
  expect(boxesIn(1), "main 100");
  expect(boxesIn(2), "walk 100");
  click(3, 50);
  expect(boxesIn(3), "walk 100");
  find("#back").click();
  expect(detailsAt(3, 10).startsWith("inlined_step"), true);
  click(0, 50);
  expect(boxesIn(1), "[truncated] 10, main 90");
  click(1, 5);
  find("#reset").click();
  expect(boxesIn(1), "[truncated] 10, main 90");
}

function checkSearch() {
  expect(search("WALK"), "50.00% in 1 function");
  expect(colourAt(3, 90, KIND_COLOURS), "match");
  expect(colourAt(3, 20, KIND_COLOURS), "kernel");
  expect(search("/^(io|read|twin)$/"), "30.00% in 4 functions");
  expect(search("[trunc"), "10.00% in 1 function");
  expect(search("all"), "No match");
  expect(search("/(/"), "Not a regular expression");
  expect(search(""), "");
}

function checkBottomUp() {
  find("[data-direction=bottom-up]").click();
  expect(boxesIn(1), "walk 40, read 20, script 15, inlined_step 10, twin 6, unknown 5, twin 4");
  expect(boxesIn(2).startsWith("walk 25, [truncated] 10, main 5, io 20"), true);
  expect(detailsAt(2, 10).includes("This chain 25.00% 25 ms 25 samples"), true);
  press("b");
  expect(boxesIn(1), "[truncated] 10, main 90");
}

function checkKeys() {
  const after = (/** @type {string[]} */ ...keys) => (press(...keys), described());
  expect(after("ArrowUp"), "main");
  expect(after("ArrowUp"), "walk");
  expect(after("ArrowLeft"), "run");
  expect(after("ArrowUp", "ArrowLeft"), "read");
  expect(after("ArrowDown"), "io");
  press("Enter");
  expect(boxesIn(3), "read 100");
  press("f");
  expect(textOf("#matched"), "20.00% in 1 function");
  press("Backspace");
  expect(boxesIn(1), "[truncated] 10, main 90");
  press("/");
  expect(document.activeElement?.id, "search");
  search("/io|script/");
  expect(after("Enter"), "io");
  expect(after("n"), "script");
  expect(after("N"), "io");
  press("Enter", "Escape");
  expect([boxesIn(1), textOf("#matched")], ["[truncated] 10, main 90", "35.00% in 2 functions"]);
  press("Escape");
  expect(textOf("#matched"), "");
}

function checkThemeAndSize() {
  const background = () => getComputedStyle(document.body).backgroundColor;
  expect(background(), "rgb(255, 255, 255)");
  press("t");
  expect(background(), "rgb(20, 23, 28)");
  expect(colourAt(3, 20, KIND_COLOURS), "kernel");

  document.body.style.width = "632px";
  dispatchEvent(new Event("resize"));
  expect([devicePixelRatio, find("#canvas").getAttribute("width")], [2, "1200"]);
  expect(boxesIn(1), "[truncated] 10, main 90");
  press("?");
  expect(textOf("#keys[open]").includes("Zoom to the selection"), true);
}

const scenarios = {
  controls() {
    checkDrawing();
    checkZoom();
    checkSearch();
    checkBottomUp();
    checkKeys();
    checkThemeAndSize();
  },

  // The escapes keep this script in one piece.
  hostileNames() {
    const names = [
      "\"'\\ \t\n\u2028\u{1f525}",
      "%s ${x} $& {{x}}",
      "\x3c!-- style, data and script -->",
      "\x3c!--<script>",
      "\x3c/script><img src=x onerror=alert(1)>",
    ];
    expect(boxesIn(1), names.map((name) => `${name} 20`).join(", "));
    expect(detailsAt(1, 90).includes("<b>.so · User \x3c/SCRIPT>.c:1"), true);
    expect(textOf("h1"), "perf </title><i>");
    expect(textOf("#summaries"), "<u> · 5,000,000 <s> · 5 samples · --comm <em>");
    expect(document.querySelectorAll("img, b, u, s, em, h1 *").length, 0);
    press("ArrowUp", "ArrowRight", "f");
    expect(textOf("#matched"), "20.00% in 1 function");

    let refusal = "";
    try {
      eval("0");
    } catch (error) {
      refusal = `${error}`;
    }
    expect(refusal.includes("Content Security Policy"), true);
  },

  empty() {
    press("ArrowUp", "ArrowLeft", "Enter", "b", "n", "f", "Escape");
    expect(textOf("main"), "There are no samples to show.");
    expect(search("x"), "No match");
  },

  deepAndNarrow() {
    expect(search("recurse"), "100.00% in 1 function");
    search("needle");
    expect(colourAt(1, 0, KIND_COLOURS), "match");
    press("n", "Enter");
    expect(boxesIn(2), "needle 100");

    press("Escape");
    search("innermost");
    press("b", "n");
    expect(described(), "innermost");
    press("b");
    const scroller = find("#scroller");
    for (let turn = 0; turn < 10; turn++) {
      scroller.scrollTop = -scroller.scrollHeight;
      scroller.dispatchEvent(new Event("scroll"));
    }
    expect(scroller.scrollTop < -1500 * ROW_HEIGHT, true);
    expect(boxesIn(5), "recurse 100");
  },

  diff() {
    expect(
      textOf("#summaries"),
      "Before: cpu-clock · 100 ms · 100 samples After: cpu-clock · 200 ms · 200 samples",
    );
    expect(boxesIn(2), "added 20, grew 50, script 10, shrank 20");
    expect(
      [40, 75, 90].map((percent) => colourAt(2, percent, CHANGE_COLOURS)),
      ["more", "same", "less"],
    );
    expect(textOf("#legend"), "Change in share −30.00 pt+30.00 pt");
    expect(detailsAt(2, 40).includes("Total +30.00 pt 20.00% → 50.00% 20 ms → 100 ms"), true);
    expect(search("grew"), "20.00% → 50.00% in 1 function");

    click(2, 10);
    find("[data-widths=before]").click();
    expect(boxesIn(2), "grew 20, removed 30, script 10, shrank 40");
    press("w", "w", "b");
    expect(boxesIn(1), "grew 35, shrank 30, removed 15, added 10, script 10");
  },

  twoBuilds() {
    expect(search("/^leaf$/").endsWith("in 1 function"), true);
    press("n");
    const [, before, after] = /Total \S+ pt (\S+)% → (\S+)%/.exec(textOf("#details")) ?? [];
    expect([described(), +before > 50, +after > 50], ["leaf", true, true]);
    press("ArrowDown");
    expect(described(), "mid");
  },
};
