// Brings every part of the page in line with one state, which is also its address.

/** How much the before and the after count towards a box's width. */
const BLENDS = new Map([
  ["before", [1, 0]],
  ["after", [0, 1]],
  ["both", [0.5, 0.5]],
]);
const PANELS = ["who", "functions", "missing"];
const ROWS_BEYOND_ZOOM = 20; // kept in sight after a zoom
const MIN_WIDTH_FOR_PANEL = 1000; // a narrower window opens with the graph alone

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
  card = new Card();
  state = readAddress();
  /** Among the search's matches; negative for none. */
  #place = -1;

  /** @param {Data} data */
  constructor(data) {
    /** @type {Go} */
    const go = (change) => this.go(change);
    this.data = data;
    data.filter(this.state);
    this.tree = new Tree(data, this.state.direction === "bottom-up");
    this.chart = new Chart(new Layout(this.tree.root, "", this.blend));
    this.strip = new Strip(data, () => this.chart.palette, go);
    this.who = new WhoPanel(data, go);
    // The address must name the panel, or a narrower window would open without it.
    this.functions = new FunctionsPanel(data, (change) => go({ ...change, panel: "functions" }));

    const hasMany = !data.compares && data.facets.some(({ root }) => root.children.length > 1);
    this.firstPanel = innerWidth < MIN_WIDTH_FOR_PANEL ? "none" : hasMany ? "who" : "functions";
    showTitle(data);
    showMissing(data, go);
    this.#show(this.state, null);
  }

  get widths() {
    if (BLENDS.has(this.state.widths)) return this.state.widths;
    return this.data.profiles.at(-1)?.whole.weight ? "after" : "before";
  }

  get blend() {
    return (this.data.compares && BLENDS.get(this.widths)) || [1];
  }

  get panel() {
    return this.state.panel || this.firstPanel;
  }

  /** The function that the panel describes; negative for none. */
  get #chosenFrame() {
    const sought = this.state.function;
    return sought ? this.data.frames.findIndex(({ id }) => id === sought) : -1;
  }

  /**
   * @param {Partial<State>} change
   * @param {boolean} [replaces] Whether Back skips the view that is left.
   */
  go(change, replaces = false) {
    // A run is a matter of positions, which another filter changes.
    const closesRun = ["event", "only", "time", "direction"].some((key) => key in change);
    const state = { ...this.state, ...(closesRun && { run: "" }), ...change };
    writeAddress(state, replaces);
    this.#show(state, this.state);
  }

  followAddress() {
    this.#show(readAddress(), this.state);
  }

  /**
   * Does only the work that the change calls for.
   * @param {State} state
   * @param {State | null} old Null at first, when the data and the tree are already up to date.
   */
  #show(state, old) {
    const { data, chart } = this;
    const changed = (/** @type {(keyof State)[]} */ ...keys) =>
      !old || keys.some((key) => JSON.stringify(state[key]) !== JSON.stringify(old[key]));
    const filters = changed("event", "only", "time");
    const grows = filters || changed("direction");
    const zooms = changed("zoom", "run", "direction");
    this.state = state;
    if (old && filters) data.filter(state);
    if (old && grows) this.tree = new Tree(data, state.direction === "bottom-up");
    if (filters) this.#showFilters();

    const { selected } = chart;
    chart.layout = new Layout(this.tree.find(state.zoom), state.run, this.blend);
    if (grows && selected) chart.selected = this.#carryOver(selected);
    const kept = chart.selected;
    if (kept && !(chart.layout.size(kept) && chart.layout.reaches(kept))) chart.selected = null;
    if (grows || changed("search", "widths", "function", "panel")) this.#seek(grows, old);
    this.#showControls();
    if (this.panel === "who" && (filters || changed("panel"))) this.who.show(state);
    if (this.panel === "functions" && (filters || changed("panel", "search", "sort", "function")))
      this.functions.show(state, this.#chosenFrame, this.#query ? chart.search : null);
    if (changed("panel", "function")) element("panel").scrollTop = 0;
    this.redraw(zooms, zooms || changed("panel")); // in a narrow window, a panel takes rows
  }

  /**
   * The same box in the new tree or, in the other direction, the widest of its function.
   * @param {Box} box
   */
  #carryOver(box) {
    if (!box.parent) return null;
    if (box.tree.bottomUp !== this.tree.bottomUp)
      return widestBoxOf(this.tree, this.blend, box.frame);
    const same = this.tree.find(box.id);
    return same.row === box.row ? same : null;
  }

  get #query() {
    return this.state.search.trim();
  }

  /**
   * Without a search, the panel's function is marked.
   * @param {boolean} isNewTree
   * @param {State | null} old
   */
  #seek(isNewTree, old) {
    const { chart, state } = this;
    const isSame = !isNewTree && old?.widths === state.widths && old.search.trim() === this.#query;
    if (isSame && this.#query) return;
    const frame = this.panel === "functions" && this.data.frames[this.#chosenFrame];
    const test = this.#query
      ? parseQuery(this.#query)
      : frame && ((/** @type {Frame} */ it) => it === frame);
    chart.search = test ? new Search(this.tree, this.blend, test) : null;
    this.#place = -1;
  }

  #showFilters() {
    showSummary(this.data, this.state, (change) => this.go(change));
    if (!this.data.compares) showKindLegend(this.data);
    this.strip.describe();
  }

  #showControls() {
    const { chart, data, state, panel } = this;
    const { layout, search, selected } = chart;
    press("direction", chart.rises ? "top-down" : "bottom-up");
    press("widths", this.widths);
    press("panel", panel);
    element("panel").hidden = !PANELS.includes(panel);
    for (const name of PANELS) element(name).hidden = name !== panel;
    /** @type {HTMLSelectElement} */ (element("event")).value = data.choice.id;
    const field = /** @type {HTMLInputElement} */ (element("search"));
    if (field.value !== state.search) field.value = state.search;
    // Not `disabled`: a button that has the keyboard's focus would lose it.
    having(element("back"), { "aria-disabled": !addressDepth() });
    having(element("reset"), { "aria-disabled": !this.isZoomed });
    element("canvas").hidden = !layout.size(this.tree.root);
    element("empty").hidden = !element("canvas").hidden;

    const found = search?.describe(layout.zoomed) ?? "Not a regular expression";
    element("matched").textContent = this.#query && found;
    const count = this.#place < 0 ? 0 : (search?.matches.length ?? 0);
    const place = [this.#place + 1, count].map(NUMBERS.format).join(" of ");
    element("place").textContent = count ? place : "";
    element("selection").hidden = !selected?.parent;
    element("selected-name").textContent = selected && data.frames[selected.frame].name;
  }

  get isZoomed() {
    return this.chart.layout.zoomed[0] !== this.tree.root;
  }

  /**
   * @param {boolean} [revealsZoom]
   * @param {boolean} [revealsSelection]
   */
  redraw(revealsZoom, revealsSelection) {
    const { chart, data } = this;
    chart.arrange();
    if (revealsZoom) chart.reveal(chart.layout.focus.row, ROWS_BEYOND_ZOOM);
    if (revealsSelection && chart.selected) chart.reveal(chart.selected.row, 1);
    chart.paint();
    this.strip.paint();
    if (data.compares) showChangeLegend(data, chart.layout.fullChange);
    this.showSelectedCard();
  }

  /** The card of the selection, while that is in sight and the graph has the keyboard. */
  showSelectedCard() {
    const box = this.chart.selected;
    const bounds = box && document.activeElement === element("scroller") && this.chart.bounds(box);
    if (box && bounds) this.card.show({ box }, bounds);
    else this.card.hide();
  }

  /** @param {Pick<Span, "box" | "run">} span */
  zoom(span) {
    const target = zoomTo(span);
    this.chart.selected = target.run || !span.box.parent ? null : span.box;
    this.go(target);
  }

  /**
   * Zooms out as far as it takes to reach the box.
   * @param {Box} box
   */
  select(box) {
    const { chart } = this;
    const { layout } = chart;
    chart.selected = box;
    if (!layout.reaches(box) || box.row < layout.focus.row)
      this.go(zoomTo({ box: commonAncestor(box, layout.focus) }));
    this.#showControls();
    if (box.row >= chart.layout.rows.length) chart.arrange();
    chart.reveal(box.row, 1);
    chart.paint();
    this.showSelectedCard();
  }

  /** @param {1 | -1} step */
  selectMatch(step) {
    const { search } = this.chart;
    if (!search?.matches.length) return;
    this.#place = nextPlace(this.#place, step, search.matches.length);
    this.select(search.boxOf(this.#place));
  }
}
