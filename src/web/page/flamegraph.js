// The page's controls: what the mouse and the keys do. This is the last part of the module.

/** How much the before and the after count towards a box's width. */
const BLENDS = { before: [1, 0], after: [0, 1], both: [0.5, 0.5] };
const ROWS_BEYOND_ZOOM = 20; // kept in sight after a zoom

/**
 * A search is for text in any letter case, or for a /regular expression/.
 * @param {string} query
 * @returns {(frame: Frame) => boolean}
 * @throws {SyntaxError}
 */
function parseQuery(query) {
  const [, source, flags] = /^\/(.+)\/(i?)$/s.exec(query) ?? [];
  if (source) {
    const pattern = new RegExp(source, flags);
    return ({ name }) => pattern.test(name);
  }
  const sought = query.toLowerCase();
  return ({ name }) => name.toLowerCase().includes(sought);
}

/**
 * Marks the button whose data attribute has this value as the pressed one of its group.
 * @param {string} attribute
 * @param {string} value
 */
function press(attribute, value) {
  for (const button of document.querySelectorAll(`[data-${attribute}]`))
    button.setAttribute("aria-pressed", `${button.getAttribute(`data-${attribute}`) === value}`);
}

class Page {
  #details = new Details();
  /** @type {HTMLInputElement} */
  #searchField = element("search");
  /** @type {Box[]} The earlier zooms. */
  #history = [];
  /** @type {keyof typeof BLENDS} */
  #widths = "after";

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.trees = { "top-down": new Tree(data, false), "bottom-up": new Tree(data, true) };
    this.chart = new Chart(this.trees["top-down"].root);

    showHeading(data);
    if (data.compares) {
      element("widths").hidden = false;
      if (!data.profiles[1].whole.weight) this.#widths = "before";
      this.chart.blend = BLENDS[this.#widths];
    } else {
      showKindLegend(data);
    }
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.addEventListener("change", () => this.#setTheme(prefersDark.matches));
    this.#setTheme(prefersDark.matches);
    this.#listenToControls();
    this.#listenToChart();
    element("scroller").focus();
  }

  get #root() {
    return this.chart.focus.tree.root;
  }

  /**
   * Brings the chart and the controls up to date.
   * @param {Box} [shown] A box to scroll to.
   */
  #update(shown) {
    const { chart } = this;
    chart.layOut();
    if (shown) chart.reveal(shown.row, ROWS_BEYOND_ZOOM);
    chart.paint();
    this.#details.hide();
    if (this.data.compares) showChangeLegend(chart.fullChange);
    press("direction", chart.rises ? "top-down" : "bottom-up");
    press("widths", this.#widths);
    // Not `disabled`: a button that has the keyboard's focus would lose it.
    element("back").setAttribute("aria-disabled", `${!this.#history.length}`);
    element("reset").setAttribute("aria-disabled", `${chart.focus === this.#root}`);
    element("canvas").hidden = !chart.size(this.#root);
    element("empty").hidden = !element("canvas").hidden;
  }

  /** @param {Box | null | undefined} box */
  #zoom(box) {
    if (!box || box === this.chart.focus) return;
    this.#history.push(this.chart.focus);
    this.#focus(box);
  }

  #zoomBack() {
    const box = this.#history.pop();
    if (box) this.#focus(box);
  }

  /** @param {Box} box */
  #focus(box) {
    this.chart.focus = box;
    this.chart.selected = box.parent && box;
    this.#update(box);
  }

  /** @param {keyof Page["trees"]} direction */
  #setDirection(direction) {
    const { root } = this.trees[direction];
    if (root === this.#root) return;
    this.#history = [];
    this.#focus(root);
    this.#search();
  }

  /**
   * Zooms out as far as it takes to reach a box that the new side has.
   * @param {keyof typeof BLENDS} widths
   */
  #setWidths(widths) {
    const { chart } = this;
    this.#widths = widths;
    chart.blend = BLENDS[widths];
    this.#history = this.#history.filter((box) => chart.size(box));
    let box = chart.focus;
    while (box.parent && !chart.size(box)) box = box.parent;
    this.#focus(box);
  }

  #cycleWidths() {
    const next = /** @type {const} */ ({ before: "after", after: "both", both: "before" });
    if (this.data.compares) this.#setWidths(next[this.#widths]);
  }

  /** @param {boolean} dark */
  #setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    this.chart.palette = new Palette();
    this.#update();
  }

  #toggleTheme() {
    this.#setTheme(document.documentElement.dataset.theme !== "dark");
  }

  #search(query = this.#searchField.value) {
    const { chart, data } = this;
    if (query !== this.#searchField.value) this.#searchField.value = query;
    chart.search = null;
    let outcome = "";
    try {
      if (query) {
        const chosen = data.choose(parseQuery(query));
        chart.search = { chosen, leadsTo: chart.focus.tree.leadsTo(chosen) };
        outcome = describeMatches(data, chosen);
      }
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      outcome = "Not a regular expression";
    }
    element("matched").textContent = outcome;
    chart.paint();
  }

  #searchForSelected() {
    const { selected } = this.chart;
    if (!selected?.parent) return;
    const { name } = this.data.frames[selected.frame];
    this.#search(`/^${name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}$/`);
  }

  /** @param {Box | null | undefined} box */
  #select(box) {
    const { chart } = this;
    if (!box) return;
    chart.selected = box;
    if (box.row < chart.focus.row) this.#zoom(box);
    if (box.row >= chart.rows.length) chart.layOut();
    chart.reveal(box.row, 1);
    chart.paint();
    this.#details.show(box, chart.bounds(box));
  }

  /**
   * Selects the parent, or else the widest child.
   * @param {boolean} towardsRoot
   */
  #selectInColumn(towardsRoot) {
    const { chart } = this;
    const from = chart.selected ?? chart.focus;
    /** @type {Box | undefined} */
    let widest;
    for (const child of from.children)
      if (chart.size(child) > (widest ? chart.size(widest) : 0)) widest = child;
    this.#select((towardsRoot ? from.parent : widest) ?? from);
  }

  /**
   * Selects the next box in the row, which may be in a sliver or hidden beyond one.
   * @param {1 | -1} step
   */
  #selectInRow(step) {
    const { chart } = this;
    const from = chart.selected ?? chart.focus;
    const laidOut = chart.rows[from.row]?.flatMap(({ box, narrow }) => narrow ?? [box]) ?? [];
    const siblings = from.parent?.children.filter((box) => chart.size(box)) ?? [];
    const row = laidOut.includes(from) ? laidOut : siblings;
    this.#select(row[row.indexOf(from) + step] ?? from);
  }

  /**
   * Goes through the matches within the zoom from the widest to the narrowest. Of a sliver it takes
   * the first match that the sliver hides.
   * @param {1 | -1} step
   */
  #selectMatch(step) {
    const { chart } = this;
    const { search } = chart;
    if (!search) return;
    const firstMatch = (/** @type {Box[]} */ boxes) => {
      for (let box; (box = boxes.find((it) => chart.size(it) && search.leadsTo(it)));) {
        if (search.chosen[box.frame]) return [box];
        boxes = box.children;
      }
      return [];
    };
    const matches = chart.rows
      .slice(chart.focus.row)
      .flat()
      .filter((span) => chart.matches(span))
      .flatMap(({ box, narrow }) => firstMatch(narrow ?? [box]))
      .sort((a, b) => chart.size(b) - chart.size(a));
    const at = matches.findIndex((box) => box === chart.selected);
    this.#select(matches.at(at < 0 ? 0 : (at + step) % matches.length));
  }

  #escape() {
    if (this.chart.focus !== this.#root) return this.#zoom(this.#root);
    this.#search("");
    this.#focus(this.#root);
  }

  #showKeys() {
    /** @type {HTMLDialogElement} */ (element("keys")).showModal();
  }

  /** @type {Record<string, () => void>} */
  #keys = {
    ArrowUp: () => this.#selectInColumn(!this.chart.rises),
    ArrowDown: () => this.#selectInColumn(this.chart.rises),
    ArrowLeft: () => this.#selectInRow(-1),
    ArrowRight: () => this.#selectInRow(1),
    Enter: () => this.#zoom(this.chart.selected),
    Backspace: () => this.#zoomBack(),
    Escape: () => this.#escape(),
    "/": () => (this.#searchField.focus(), this.#searchField.select()),
    n: () => this.#selectMatch(1),
    N: () => this.#selectMatch(-1),
    f: () => this.#searchForSelected(),
    b: () => this.#setDirection(this.chart.rises ? "bottom-up" : "top-down"),
    w: () => this.#cycleWidths(),
    t: () => this.#toggleTheme(),
    "?": () => this.#showKeys(),
  };

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, target } = event;
    const inSearch = target === this.#searchField;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (element("keys").hasAttribute("open")) return;
    if (key === "Enter" && target instanceof HTMLButtonElement) return;

    if (inSearch && key === "Enter") this.#selectMatch(1);
    else if (inSearch && key === "Escape") this.#search("");
    else if (inSearch) return;
    const action = inSearch ? () => {} : (this.#keys[key] ?? this.#keys[key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    element("scroller").focus();
    action();
  }

  #listenToControls() {
    const onClick = (/** @type {string} */ selector, /** @type {() => void} */ action) =>
      document.querySelector(selector)?.addEventListener("click", action);
    for (const direction of /** @type {const} */ (["top-down", "bottom-up"]))
      onClick(`[data-direction=${direction}]`, () => this.#setDirection(direction));
    for (const widths of /** @type {const} */ (["before", "after", "both"]))
      onClick(`[data-widths=${widths}]`, () => this.#setWidths(widths));
    onClick("#back", () => this.#zoomBack());
    onClick("#reset", () => this.#zoom(this.#root));
    onClick("#theme", () => this.#toggleTheme());
    onClick("#help", () => this.#showKeys());
    this.#searchField.addEventListener("input", () => this.#search());
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  #listenToChart() {
    const { chart } = this;
    const scroller = element("scroller");
    scroller.addEventListener("click", (event) => this.#zoom(chart.boxAt(event)));
    scroller.addEventListener("mousemove", (event) => {
      const box = chart.boxAt(event);
      scroller.style.cursor = box ? "pointer" : "";
      if (box) this.#details.show(box, new DOMRect(event.clientX + 8, event.clientY - 8, 0, 20));
      else this.#details.hide();
    });
    scroller.addEventListener("mouseleave", () => this.#details.hide());
    scroller.addEventListener("wheel", () => this.#details.hide(), { passive: true });
    scroller.addEventListener("scroll", () => {
      chart.extend();
      chart.paint();
    });
    // The observer sees the bars wrap; the event sees the pixel ratio change.
    new ResizeObserver(() => this.#update()).observe(scroller);
    addEventListener("resize", () => this.#update());
  }
}

new Page(new Data(JSON.parse(element("data").textContent ?? "")));
