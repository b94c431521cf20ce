// Brings every part of the page in line with one state, which is also its address.

/** How much the before and the after count towards a box's width. */
const BLENDS = new Map([
  ["before", [1, 0]],
  ["after", [0, 1]],
  ["both", [0.5, 0.5]],
]);
const PANELS = ["who", "functions", "missing", "spans"];
/** The parts of the state that change the figures. */
const WEIGHED_BY = /** @type {(keyof State)[]} */ (["event", ...Object.keys(NO_FILTERS)]);
const ROWS_BEYOND_ZOOM = 20; // kept in sight after a zoom
const MIN_MATCH_WIDTH = 60; // a narrower match is zoomed in on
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
  /** @type {Trail} */
  trail = new Trail(() => this.#show(this.trail.state, this.state));
  state = this.trail.state;
  /** @type {Matches | null} */
  #matches = null;
  /** Whether the selection is still the match that was last gone to. */
  #isAtMatch = false;
  /** @type {{query: string, result: ReturnType<typeof runQuery>}} */
  #answer = { query: "", result: [] };

  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    data.filter(this.state);
    this.tree = new Tree(data, this.state.direction === "bottom-up");
    this.chart = new Chart(new Layout(this.tree.root, "", this.blend));
    this.strip = new Strip(data, () => this.chart.palette, this.go);
    this.who = new WhoPanel(data, this.go);
    this.spans = new SpansPanel(data, this.go);
    // The address must name the panel, or a narrower window would open without it.
    this.functions = new FunctionsPanel(
      data,
      (change) => this.go({ ...change, panel: "functions" }),
      () => this.#locateFunction(),
    );

    const hasMany = data.facets.some(({ root }) => root.children.filter(hasWeight).length > 1);
    this.firstPanel = hasMany && !data.compares ? "who" : "functions";
    if (innerWidth < MIN_WIDTH_FOR_PANEL) this.firstPanel = "none";
    showTitle(data);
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

  get isZoomed() {
    return this.chart.layout.zoomed[0] !== this.tree.root;
  }

  /** The function that the panel describes; negative for none. */
  get #chosenFrame() {
    const sought = this.state.function;
    return sought ? this.data.frames.findIndex(({ id }) => id === sought) : -1;
  }

  get #query() {
    return this.state.search.trim();
  }

  /** @type {Go} */
  go = (change, gesture = "") => {
    const old = this.state;
    // A run is a matter of positions, which another filter changes.
    const closesRun = [...WEIGHED_BY, "direction"].some((key) => key in change);
    const forgetsFunction = "search" in change;
    const implied = { ...(closesRun && { run: "" }), ...(forgetsFunction && { function: "" }) };
    this.#show({ ...old, ...implied, ...change }, old);
    const [from, to] = [old, this.state].map((it) => formatAddress({ ...it, selected: "" }));
    if (from === to) this.trail.amend(formatAddress(this.state));
    else this.trail.step(formatAddress(this.state), gesture);
    this.showButtons();
  };

  /**
   * Does only the work that the change calls for.
   * @param {State} state
   * @param {State | null} old Null at first, when the data and the tree are already up to date.
   */
  #show(state, old) {
    const { data, chart } = this;
    const changed = (/** @type {(keyof State)[]} */ ...keys) =>
      !old || keys.some((key) => JSON.stringify(state[key]) !== JSON.stringify(old[key]));
    const filters = changed(...WEIGHED_BY);
    const grows = filters || changed("direction");
    const focusRow = chart.layout.focus.row;
    this.state = state;
    this.card.hide();
    if (old && filters) data.filter(state);
    if (old && grows) this.tree = new Tree(data, state.direction === "bottom-up");
    if (filters) this.#showFilters();

    chart.layout = new Layout(this.tree.find(state.zoom), state.run, this.blend);
    const turns = changed("direction") && !changed("selected");
    const box = turns ? this.#inOtherDirection() : this.tree.findExactly(state.selected);
    chart.selected = box && chart.layout.size(box) && chart.layout.reaches(box) ? box : null;
    if (turns || !chart.selected) state.selected = chart.selected?.id ?? "";
    if (grows || changed("selected", "search")) this.#isAtMatch = false;
    if (grows || changed("search") || (!this.#query && changed("function", "panel"))) this.#seek();
    else if (changed("widths")) this.#matches = null;

    this.#showControls();
    if (this.panel === "who" && (filters || changed("panel"))) this.who.show(state);
    if (this.panel === "spans" && (filters || changed("panel"))) this.spans.show();
    const ranks = filters || changed("panel", "search", "sort", "rank", "function");
    if (this.panel === "functions" && ranks)
      this.functions.show(state, this.#chosenFrame, this.#query ? chart.search : null);
    if (changed("panel", "function")) element("panel").scrollTop = 0;
    const zooms = changed("zoom", "run", "direction") || chart.layout.focus.row !== focusRow;
    this.redraw(zooms, true);
  }

  /** The widest box, in the new tree, of the function that was selected. */
  #inOtherDirection() {
    const { selected } = this.chart;
    return selected?.parent ? widestBoxOf(this.tree, this.blend, selected.frame) : null;
  }

  /** Without a search, the panel's function is marked. */
  #seek() {
    const { chart, tree } = this;
    const query = this.#query;
    if (query && query !== this.#answer.query)
      this.#answer = { query, result: runQuery(query, this.data.frames) };
    const { result } = this.#answer;
    const marked = this.panel === "functions" ? this.#chosenFrame : -1;
    if (!query) chart.search = marked < 0 ? null : new Search(tree, (frame) => frame === marked);
    else chart.search = typeof result === "string" ? null : new Search(tree, (it) => result[it]);
    this.#matches = null;
  }

  #showFilters() {
    showSummary(this.data, this.state, this.go);
    showMissing(this.data, this.go);
    if (!this.data.compares) showKindLegend(this.data);
    this.strip.describe();
  }

  #showControls() {
    const { chart, data, state, panel } = this;
    press("direction", chart.rises ? "top-down" : "bottom-up");
    press("widths", this.widths);
    press("panel", panel);
    element("panel").hidden = !PANELS.includes(panel);
    for (const name of PANELS) element(name).hidden = name !== panel;
    /** @type {HTMLSelectElement} */ (element("event")).value = data.choice.id;
    const field = /** @type {HTMLInputElement} */ (element("search"));
    if (field.value !== state.search) field.value = state.search;
    const isEmpty = !chart.layout.size(this.tree.root);
    element("canvas").hidden = isEmpty;
    element("empty").hidden = !isEmpty;
    refill(element("empty"), ...(isEmpty ? explainEmptiness(data, this.blend, this.go) : []));
    showSelection(chart.selected);
    this.#showFound();
  }

  #showFound() {
    const { search, layout } = this.chart;
    const matches = this.#isAtMatch && this.#matches;
    const found = search?.describe(layout.zoomed) ?? `${this.#answer.result}`;
    element("matched").textContent = this.#query && found;
    const place = matches && [matches.place + 1, matches.ids.length].map(NUMBERS.format);
    element("place").textContent = place ? place.join(" of ") + (matches.hasMore ? "+" : "") : "";
  }

  get hasMatches() {
    return !!this.chart.search?.chosen.includes(1);
  }

  showButtons() {
    const { hasMatches, chart } = this;
    const reset = this.isZoomed || !chart.showsRoot;
    const enabled = { back: this.trail.canGoBack, reset, previous: hasMatches, next: hasMatches };
    // Not `disabled`: a button that has the keyboard's focus would lose it.
    for (const [id, is] of Object.entries(enabled)) having(element(id), { "aria-disabled": !is });
  }

  /**
   * Where a run hides the selection, as after a change of filter or of width, it zooms in on it.
   * @param {boolean} [revealsZoom]
   * @param {boolean} [revealsSelection]
   */
  redraw(revealsZoom, revealsSelection) {
    const { chart, data } = this;
    const { selected } = chart;
    if (selected && !chart.layout.shows(selected, chart.width)) {
      this.state = { ...this.state, ...zoomToShow(chart.layout, selected, chart.width, 0) };
      chart.layout = new Layout(this.tree.find(this.state.zoom), "", this.blend);
      this.#showFound();
      revealsZoom = revealsSelection = true;
    }
    chart.arrange();
    if (revealsZoom) chart.reveal(chart.layout.focus.row, ROWS_BEYOND_ZOOM);
    if (revealsSelection && selected) chart.reveal(selected.row, 1);
    chart.paint();
    this.strip.paint();
    if (data.compares) showChangeLegend(data, chart.layout.fullChange);
    this.showButtons();
  }

  /** @param {Pick<Span, "box" | "run">} span */
  zoom(span) {
    const target = zoomTo(span);
    this.go({ ...target, selected: target.run ? "" : target.zoom });
  }

  /**
   * Shows the root, and keeps the selection only if it is in sight there.
   * @param {Partial<State>} [change]
   */
  reset(change) {
    const { chart } = this;
    const { selected, room, width } = chart;
    const whole = new Layout(this.tree.root, "", this.blend);
    const stays = selected && selected.row + 1 < room && whole.shows(selected, width);
    this.go({ zoom: "", run: "", ...(!stays && { selected: "" }), ...change });
    chart.reveal(0, 0);
    this.redraw();
  }

  /**
   * Moves the zoom as far as it takes to show the box.
   * @param {Box} box
   * @param {number} least How wide it must be; 0 if a place in a run will do.
   * @param {string} gesture
   */
  select(box, least, gesture) {
    const { chart } = this;
    // In a comparison, a box may be on the other side only.
    const widths = this.data.compares && !chart.layout.size(box) && { widths: "both" };
    const blend = (widths && BLENDS.get(widths.widths)) || this.blend;
    const layout = new Layout(this.tree.find(this.state.zoom), this.state.run, blend);
    const zoom = layout.size(box) ? zoomToShow(layout, box, chart.width, least) : null;
    this.go({ ...widths, ...zoom, selected: box.id }, gesture);
  }

  /** @param {1 | -1} step */
  selectMatch(step) {
    const { search } = this.chart;
    const matches = search && (this.#matches ?? new Matches(search, this.blend));
    const box = matches?.step(step);
    if (!box) return;
    this.select(box, MIN_MATCH_WIDTH, "matches");
    this.#matches = matches;
    this.#isAtMatch = true;
    this.#showFound();
  }

  #locateFunction() {
    if (this.#query) this.go({ search: "", function: this.state.function }, "matches");
    this.selectMatch(1);
  }
}
