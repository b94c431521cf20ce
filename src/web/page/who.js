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

class WhoPanel {
  /** @type {HTMLInputElement} */
  #sought = element("who-search");
  /** @type {Set<FacetRow>} */
  #open = new Set();
  /** @type {Map<FacetRow, number>} How many of its children are listed. */
  #limits = new Map();
  #state = BLANK_STATE;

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
      const matches = (/** @type {FacetRow} */ row) =>
        (row.label === row.parent?.label ? row.note : `${row.label} ${row.note}`)
          .toLowerCase()
          .includes(sought);
      const rows = sought
        ? [...facet.rows.values()].filter((it) => matches(it) && !(it.parent && matches(it.parent)))
        : root.children;
      const list = this.#makeList(root, root, rows);
      return list && make("section", make("h2", facet.title), list);
    });
    const isEmpty = !sections.some(Boolean);
    refill(element("who-rows"), ...sections, isEmpty && make("p.note", "Nothing to choose from."));
  }

  /**
   * @param {FacetRow} root
   * @param {FacetRow} row
   */
  #values(root, row) {
    const { absolute, profiles } = this.data;
    return row.weights.map((weight, side) =>
      absolute ? profiles[side].value(weight) : weight && weight / root.weights[side],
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
      this.#state.only.some((id) => holdsRow(row.id, id));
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
      note = formatCount(children.length, "", arePids ? "processes" : "threads");
    }

    const { only } = this.#state;
    const box = /** @type {HTMLInputElement} */ (make("input"));
    Object.assign(box, { type: "checkbox", checked: only.includes(row.id) });
    box.addEventListener("change", () => {
      // A row takes the place of those that hold it, and of those that it holds.
      const others = only.filter((id) => !holdsRow(row.id, id) && !holdsRow(id, row.id));
      this.go({ only: box.checked ? [...others, row.id] : others });
    });
    const values = this.#values(root, row);
    const label = make(
      "label",
      having(box, { "data-key": row.id }),
      having(make("span.name", row.label, note && make("small", note)), { title: row.label }),
      make("span.figure", formatSides(values, this.data)),
    );
    const share = row.weights.reduce((a, b) => a + b) / root.weights.reduce((a, b) => a + b);

    const isOpen = this.#open.has(row);
    const toggle = () => (this.#open[isOpen ? "delete" : "add"](row), this.show(this.#state));
    const twisty = children.length
      ? having(makeButton("twisty", `open ${row.id}`, toggle), {
          "aria-expanded": isOpen,
          "aria-label": `What is in ${row.label}`,
        })
      : make("span.twisty");
    const line = make("div.row", twisty, withBar(label, share || 0));
    return make("li", line, isOpen && this.#makeList(root, row, children));
  }
}
