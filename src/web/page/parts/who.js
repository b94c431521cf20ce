// The panel of processes, threads, states, hosts and labels, with their shares.

const FIRST_ROWS = 15; // of a list; a button shows more
const MORE_ROWS = 100;

/**
 * Whether a row is the other, or holds it.
 * @param {string} outer
 * @param {string} inner
 */
function holdsRow(outer, inner) {
  return `${inner}/`.startsWith(`${outer}/`);
}

/**
 * Whether a row has the text itself. Its note counts only for a number, as all have "pid" or "tid".
 * @param {FacetRow} row
 * @param {string} sought In small letters.
 */
function rowHas({ label, note }, sought) {
  return (/\d/.test(sought) ? `${label} ${note}` : label).toLowerCase().includes(sought);
}

/** @param {FacetRow} row */
function hasWeight({ costs }) {
  return costs.some(({ weight }) => weight);
}

class WhoPanel {
  /** @type {HTMLInputElement} */
  #sought = element("who-search");
  /** @type {Set<FacetRow>} */
  #open = new Set();
  /** @type {Map<FacetRow, number>} How many of its children are listed. */
  #limits = new Map();
  #state = BLANK_STATE;
  /** The row that was last ticked or unticked, which stays listed. */
  #touched = "";

  /**
   * @param {Data} data
   * @param {Go} go
   */
  constructor(data, go) {
    this.data = data;
    this.go = go;
    this.#sought.hidden = !data.facets.some(({ rows }) => rows.size > 4 * FIRST_ROWS);
    this.#sought.addEventListener("input", () => this.show(this.#state));
    this.#sought.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !this.#sought.value) return;
      event.preventDefault(); // or the page would reset its zoom or filters
      this.#sought.value = "";
      this.show(this.#state);
    });
    element("panel").addEventListener("pointerleave", () => this.#pad(0, 0));
    // A short list of threads is of more use than its one process.
    const processes = data.facets[0]?.root.children ?? [];
    if (processes.length === 1) this.#open.add(processes[0]);
  }

  /** @param {State} state */
  show(state) {
    if (state.only !== this.#state.only)
      for (const { row } of this.data.chosenRows)
        for (let outer = row.parent; outer; outer = outer.parent) this.#open.add(outer);
    this.#state = state;
    const sought = this.#sought.value.trim().toLowerCase();
    const sections = this.data.facets.map((facet) => {
      const { root } = facet;
      /** @type {(row: FacetRow) => FacetRow[]} The outermost that have the text. */
      const find = (row) => row.children.flatMap((it) => (rowHas(it, sought) ? it : find(it)));
      const isAllRunning = root.id === "state" && !hasWaits(this.data.view);
      if (isAllRunning && !this.data.chosenRows.some((it) => it.facet === facet)) return null;
      const rows = find(root);
      const list = this.#makeList(root, root, rows);
      return list && make("section", make("h2", facet.title), list);
    });
    const isEmpty = !sections.some(Boolean);
    const none = sought ? `Nothing that the filters keep has “${sought}”.` : "Nothing to choose from.";
    refill(element("who-rows"), ...sections, isEmpty && make("p.note", none));
  }

  /**
   * Gives the lists room above and a least height, so that they can be scrolled as far as needed.
   * @param {number} above
   * @param {number} height
   */
  #pad(above, height) {
    Object.assign(element("who-rows").style, { paddingTop: `${above}px`, minHeight: `${height}px` });
  }

  /**
   * Keeps the row where it is in the window, though the heading and the other lists change.
   * @param {FacetRow} row
   * @param {boolean} isTicked
   */
  #tick(row, isTicked) {
    const [panel, lists] = [element("panel"), element("who-rows")];
    const top = () =>
      [...lists.querySelectorAll("input")]
        .find((box) => box.dataset.key === row.id)
        ?.getBoundingClientRect().top ?? 0;
    const before = top();
    this.#touched = row.id;
    // A row takes the place of those that hold it, and of those that it holds.
    const others = this.#state.only.filter((id) => !holdsRow(row.id, id) && !holdsRow(id, row.id));
    this.go({ only: isTicked ? [...others, row.id] : others });
    this.#pad(0, 0);
    const scroll = top() - before + panel.scrollTop;
    this.#pad(Math.max(-scroll, 0), scroll > 0 ? scroll + panel.clientHeight : 0);
    panel.scrollTop = scroll;
  }

  /**
   * @param {FacetRow} root
   * @param {FacetRow} row
   */
  #values(root, row) {
    const { absolute, profiles } = this.data;
    return row.costs.map(({ weight }, side) =>
      absolute ? profiles[side].value(weight) : weight && weight / root.costs[side].weight,
    );
  }

  /**
   * The heaviest rows, and those that are chosen or hold one that is.
   * @param {FacetRow} root
   * @param {FacetRow} owner
   * @param {FacetRow[]} rows
   * @returns {HTMLElement | null}
   */
  #makeList(root, owner, rows) {
    const isChosen = (/** @type {FacetRow} */ row) =>
      [...this.#state.only, this.#touched].some((id) => holdsRow(row.id, id));
    const limit = this.#limits.get(owner) ?? FIRST_ROWS;
    const ranked = rows
      .map((row) => ({ row, rank: Math.max(...this.#values(root, row)) }))
      .filter(({ row, rank }) => rank || isChosen(row))
      .sort((a, b) => b.rank - a.rank);
    const listed = ranked.filter(({ row }, i) => i < limit || isChosen(row));
    const showMore = () => (this.#limits.set(owner, limit + MORE_ROWS), this.show(this.#state));
    const rest = ranked.length - listed.length;
    const more = makeButton("link", `more ${owner.id}`, showMore, `${NUMBERS.format(rest)} more`);
    const items = listed.map(({ row }) => this.#makeRow(root, row));
    return items.length ? make("ul", ...items, rest > 0 && make("li.more", more)) : null;
  }

  /**
   * @param {FacetRow} root
   * @param {FacetRow} row
   */
  #makeRow(root, row) {
    // A level with one row is skipped, but its pid or tid is told.
    let { children, note } = row;
    for (; children.length === 1; { children } = children[0]) note ||= children[0].note;
    if (children.length && !note) {
      const arePids = children[0].note.startsWith("pid");
      // A thread has a row for each name that it had.
      const kept = new Set(children.filter(hasWeight).map((it) => it.note || it.id)).size;
      note = arePids ? formatCount(kept, "process", "processes") : formatCount(kept, "thread");
    }

    const box = /** @type {HTMLInputElement} */ (make("input"));
    Object.assign(box, { type: "checkbox", checked: this.#state.only.includes(row.id) });
    box.addEventListener("change", () => this.#tick(row, box.checked));
    const waits = formatWaits(row.costs, this.data);
    const values = this.#values(root, row);
    const label = make(
      "label",
      having(box, { "data-key": row.id }),
      make("span.name", row.label, note && make("small", note), waits && make("small.line", waits)),
      make("span.figure", formatSides(values, this.data)),
    );
    const [own, all] = [row, root].map(({ costs }) => costs.reduce((sum, it) => sum + it.weight, 0));

    const isOpen = this.#open.has(row);
    const toggle = () => (this.#open[isOpen ? "delete" : "add"](row), this.show(this.#state));
    box.addEventListener("keydown", (event) => {
      const opens = { Enter: true, ArrowRight: !isOpen, ArrowLeft: isOpen }[event.key];
      if (opens && children.length) toggle();
      else if (event.key === "Enter") box.click();
    });
    const twisty = children.length
      ? having(makeButton("twisty", `open ${row.id}`, toggle), {
          "aria-expanded": isOpen,
          "aria-label": `What is in ${row.label}`,
        })
      : make("span.twisty");
    const line = make("div.row", twisty, withBar(label, own && own / all));
    return make("li", line, isOpen && this.#makeList(root, row, children));
  }
}
