// What the mouse and the keys do. This is the last part of the module, and starts the page.

class Controls {
  #scroller = element("scroller");
  /** @type {HTMLInputElement} */
  #searchField = element("search");
  /** Whether the last key was an Enter that went to a match, so that another goes to the next. */
  #entersMatches = false;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.#listenToButtons();
    this.#listenToFields();
    this.#listenToChart();
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("pointerdown", () => (this.#entersMatches = false));
    this.#scroller.focus();
  }

  /** @param {(frame: Frame) => void} action */
  #withSelected(action) {
    const { selected } = this.page.chart;
    if (selected?.parent) action(this.page.data.frames[selected.frame]);
  }

  /** @param {(layout: Layout, from: Box) => Box} step */
  #move(step) {
    const { layout, selected } = this.page.chart;
    this.page.select(step(layout, selected ?? layout.focus), 0, "arrows");
  }

  /** @param {string} direction */
  #setDirection(direction) {
    if ((direction === "top-down") === this.page.chart.rises) return;
    this.page.go({ direction: direction === "top-down" ? "" : direction, zoom: "" });
  }

  #cycleWidths() {
    const all = [...BLENDS.keys()];
    const widths = all[(all.indexOf(this.page.widths) + 1) % all.length];
    if (this.page.data.compares) this.page.go({ widths });
  }

  #cycleEvents() {
    const { choices, choice } = this.page.data;
    if (choices.length > 1)
      this.page.go({ event: choices[(choices.indexOf(choice) + 1) % choices.length].id });
  }

  /** @param {string} panel */
  #togglePanel(panel) {
    this.page.go({ panel: this.page.panel === panel ? "none" : panel });
  }

  /**
   * Opens a panel and takes the keyboard there, or closes it if the keyboard is there.
   * @param {string} panel
   */
  #visitPanel(panel) {
    const isThere = element(panel).contains(document.activeElement);
    this.page.go({ panel: isThere ? "none" : panel });
    (isThere ? this.#scroller : (this.#panelRows[0] ?? element(panel))).focus();
  }

  get #panelRows() {
    const rows = element("panel").querySelectorAll("[data-key]:not(.twisty)");
    return /** @type {HTMLElement[]} */ ([...rows]).filter((row) => row.offsetParent);
  }

  #escape() {
    const { page } = this;
    const { search, selected } = page.state;
    if (page.isZoomed || !page.chart.showsRoot) page.reset();
    else if (search || selected || page.state.function) page.reset({ search: "", selected: "" });
    else page.reset(NO_FILTERS);
  }

  #zoomToSelected() {
    const box = this.page.chart.selected;
    if (box) this.page.zoom({ box });
  }

  #toggleTheme() {
    setTheme(document.documentElement.dataset.theme !== "dark", this.page);
  }

  #showKeys() {
    /** @type {HTMLDialogElement} */ (element("keys")).showModal();
  }

  /** @type {Map<string, () => void>} These take the keyboard to the graph. */
  #graphKeys = new Map(
    Object.entries({
      ArrowUp: () => this.#move((it, from) => nextInColumn(it, from, !this.page.chart.rises)),
      ArrowDown: () => this.#move((it, from) => nextInColumn(it, from, this.page.chart.rises)),
      ArrowLeft: () => this.#move((it, from) => nextInRow(it, from, -1)),
      ArrowRight: () => this.#move((it, from) => nextInRow(it, from, 1)),
      Enter: () => this.#zoomToSelected(),
      z: () => this.#zoomToSelected(),
      Escape: () => this.#escape(),
      n: () => this.page.selectMatch(1),
      N: () => this.page.selectMatch(-1),
      g: () => {},
    }),
  );

  /** @type {Map<string, () => void>} */
  #otherKeys = new Map(
    Object.entries({
      Backspace: () => this.page.trail.back(),
      "/": () => (this.#searchField.focus(), this.#searchField.select()),
      f: () => this.#withSelected(({ name }) => this.page.go({ search: exactQuery(name) })),
      d: () => this.#describeSelected(),
      c: () => this.#withSelected(({ name }) => copyText(name)),
      b: () => this.#setDirection(this.page.chart.rises ? "bottom-up" : "top-down"),
      w: () => this.#cycleWidths(),
      e: () => this.#cycleEvents(),
      r: () => element("strip").focus(),
      1: () => this.#visitPanel("who"),
      2: () => this.#visitPanel("functions"),
      3: () => this.#visitPanel("missing"),
      4: () => this.page.data.spans.length && this.#visitPanel("spans"),
      t: () => this.#toggleTheme(),
      "?": () => this.#showKeys(),
    }),
  );

  #describeSelected() {
    this.#withSelected(({ id }) => this.page.go({ panel: "functions", function: id }));
  }

  /**
   * Up and down go through a panel's find field and rows, as Tab does.
   * @param {KeyboardEvent} event
   */
  #onPanelArrow(event) {
    const rows = [element("who-search"), ...this.#panelRows].filter((row) => row.offsetParent);
    const target = /** @type {HTMLElement} */ (event.target);
    const from = target.closest(".row")?.querySelector("input") ?? target;
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    const next = step && rows[rows.indexOf(from) + step];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, shiftKey } = event;
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.defaultPrevented || element("keys").hasAttribute("open")) return;

    // Shift, and not Caps Lock, makes a capital.
    let name = key.length > 1 ? key : key.toLowerCase();
    const seeks = key === "Enter" && (target === this.#searchField || this.#entersMatches);
    if (key !== "Shift") this.#entersMatches = seeks && this.page.hasMatches;
    const leavesField = target.id === "who-search" && ["ArrowDown", "Enter"].includes(key);
    if (seeks && !this.page.hasMatches) return;
    if (seeks) name = "n";
    else if (leavesField) return this.#onPanelArrow(event);
    else if (target.matches("input[type=search], select") && key !== "Escape") return;
    else if (key === "Enter" && target.matches("button, input")) return;
    else if (key.startsWith("Arrow") && target.closest("#panel")) return this.#onPanelArrow(event);
    if (name === "n" && shiftKey) name = "N";

    const action = this.#graphKeys.get(name) ?? this.#otherKeys.get(name);
    if (!action) return;
    event.preventDefault();
    if (this.#graphKeys.has(name)) this.#scroller.focus();
    else if (event.repeat && key !== "Backspace") return;
    action();
  }

  #listenToButtons() {
    const { page } = this;
    /** @type {(attribute: string, action: (value: string) => void) => void} */
    const onChoice = (attribute, action) => {
      for (const button of document.querySelectorAll(`[data-${attribute}]`)) {
        const value = button.getAttribute(`data-${attribute}`) ?? "";
        button.addEventListener("click", () => action(value));
      }
    };
    onChoice("direction", (direction) => this.#setDirection(direction));
    onChoice("widths", (widths) => page.go({ widths }));
    onChoice("panel", (panel) => this.#togglePanel(panel));
    const actions = {
      back: () => page.trail.back(),
      reset: () => page.reset(),
      previous: () => page.selectMatch(-1),
      next: () => page.selectMatch(1),
      theme: () => this.#toggleTheme(),
      help: () => this.#showKeys(),
      describe: () => this.#describeSelected(),
      copy: () => this.#withSelected(({ name }) => copyText(name)),
    };
    for (const [id, action] of Object.entries(actions))
      element(id).addEventListener("click", action);
  }

  #listenToFields() {
    const { page } = this;
    const events = /** @type {HTMLSelectElement} */ (element("event"));
    events.addEventListener("change", () => page.go({ event: events.value }));
    const field = this.#searchField;
    field.addEventListener("input", () => page.go({ search: field.value }, "typing"));
    for (const left of [field, element("strip")])
      left.addEventListener("blur", () => page.trail.endGesture());
  }

  #listenToChart() {
    const { page } = this;
    const { chart, card } = page;
    const scroller = this.#scroller;
    /** @type {MouseEvent | null} Where the pointer is, until a key or a click puts the card away. */
    let pointer = null;
    const showCard = () => {
      const span = pointer && chart.spanAt(pointer);
      scroller.style.cursor = span ? "pointer" : "";
      if (pointer && span) card.show(span, pointer);
      else card.hide();
    };
    const hideCard = () => ((pointer = null), card.hide());
    scroller.addEventListener("click", (event) => {
      const span = chart.spanAt(event);
      hideCard();
      if (span) page.zoom(span);
    });
    scroller.addEventListener("mousemove", (event) => ((pointer = event), showCard()));
    scroller.addEventListener("mouseleave", hideCard);
    addEventListener("keydown", hideCard);
    scroller.addEventListener("scroll", () => {
      chart.extend();
      chart.paint();
      page.showButtons();
      showCard();
    });
    // The observer sees the bars wrap; the event sees the pixel ratio change.
    new ResizeObserver(() => page.redraw(false, true)).observe(scroller);
    addEventListener("resize", () => page.redraw());
  }
}

/**
 * @param {boolean} dark
 * @param {Page} [page]
 */
function setTheme(dark, page) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  if (!page) return;
  page.chart.palette = new Palette();
  page.redraw();
}

function startPage() {
  const data = new Data(JSON.parse(element("data").textContent ?? ""));
  element("to-spans").hidden = !data.spans.length;
  element("widths").hidden = !data.compares;
  element("event").hidden = data.choices.length < 2;
  element("event").append(...data.choices.map(({ id }) => new Option(id, id)));
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(prefersDark.matches);
  const page = new Page(data);
  prefersDark.addEventListener("change", () => setTheme(prefersDark.matches, page));
  new Controls(page);
}

startPage();
