// The panel of functions: their table, or one function with its callers, callees and lines.

/**
 * @typedef {object} TableRow
 * @property {string} name
 * @property {number} [frame] Makes the name a link to that function.
 * @property {number[][]} columns For each figure, its value in each profile.
 * @property {(column: number) => Cost[]} [costs] Likewise.
 */

const FIRST_FUNCTIONS = 60;
const FIRST_NEIGHBOURS = 8;
/** In a comparison: the name of each order, and what ranks a change in it. */
const RANKINGS = new Map([
  ["", { title: "Any change", rank: Math.abs }],
  ["growth", { title: "Grew most", rank: (/** @type {number} */ change) => change }],
  ["fall", { title: "Shrank most", rank: (/** @type {number} */ change) => -change }],
]);

/**
 * A file's folder is faint, as most lines repeat it.
 * @param {string} place
 */
function makePlace(place) {
  const cut = place.lastIndexOf("/") + 1;
  return make("span", place.slice(0, cut), make("span.file", place.slice(cut)));
}

class FunctionsPanel {
  /** @type {Map<string, number>} By table: the rows that were asked for beyond the first. */
  #more = new Map();
  #redraw = () => {};

  /**
   * @param {Data} data
   * @param {Go} go
   * @param {() => void} locate Selects the next box of the chosen function.
   */
  constructor(data, go, locate) {
    this.locate = locate;
    this.data = data;
    this.go = go;
  }

  /**
   * @param {State} state
   * @param {number} frame The chosen function, or negative.
   * @param {Search | null} search Narrows the table.
   */
  show(state, frame, search) {
    this.#redraw = () => this.show(state, frame, search);
    const parts = frame < 0 ? this.#makeRanking(state, search) : this.#makeFunction(frame);
    refill(element("functions"), ...parts);
  }

  /**
   * @param {State} state
   * @param {Search | null} search
   */
  #makeRanking({ sort, rank }, search) {
    const { data } = this;
    const sums = data.profiles.map(({ byFrame }) => [byFrame.self, byFrame.total]);
    const rows = this.#frameRows(sums).filter(({ frame }) => !search || search.chosen[frame]);
    const orders = ["self", "total", "name"];
    // Every wait ends in the scheduler, so their self costs tell nothing.
    const order = orders.includes(sort) ? sort : data.view.kind === "off-cpu" ? "total" : "self";
    const headings = ["Self", "Total", "Function"].map((title, i) =>
      having(make("th", makeButton("sort", title, () => this.go({ sort: orders[i] }), title)), {
        "aria-sort": orders[i] !== order ? "none" : order === "name" ? "ascending" : "descending",
      }),
    );
    if (order === "name") rows.sort((a, b) => compareText(a.name, b.name));
    else rankRows(rows, orders.indexOf(order), RANKINGS.get(rank)?.rank);
    const none = search ? "No function matches the search." : "No functions.";
    if (!rows.length) return [make("p.note", none)];
    const rankings = [...RANKINGS].map(([id, { title }]) => {
      const choose = () => this.go({ rank: id, sort: order === "name" ? "" : sort });
      const isPressed = order !== "name" && id === (RANKINGS.has(rank) ? rank : "");
      return having(makeButton("", `rank ${id}`, choose, title), { "aria-pressed": isPressed });
    });
    return [
      data.compares && make("div.choice", ...rankings),
      this.#makeTable("ranking", headings, rows, +(order !== "self")),
    ];
  }

  /**
   * A row for each function that has any of the figures.
   * @param {Costs[][]} sums For each profile and figure, by frame.
   */
  #frameRows(sums) {
    const { data } = this;
    return data.frames.flatMap(({ name }, frame) => {
      if (!sums.some((figures) => figures.some(({ weight }) => weight[frame]))) return [];
      const columns = sums[0].map((_, i) => data.values((_, side) => sums[side][i].weight[frame]));
      const costs = (/** @type {number} */ i) => sums.map((figures) => figures[i].at(frame));
      return { name, frame, columns, costs };
    });
  }

  /**
   * The functions at the other end of its calls. A call counts once in a stack.
   * @param {number} own
   * @param {boolean} callers
   */
  #neighbours(own, callers) {
    const { frames, profiles } = this.data;
    const sums = profiles.map((profile) => {
      const { frame, parent } = profile.nodes;
      /** @type {(node: number) => number} */
      const keyOf = callers
        ? (node) => (frame[node] === own ? frame[parent[node]] || -1 : -1)
        : (node) => (frame[parent[node]] === own ? frame[node] : -1);
      return [profile.sumBy(frames.length, keyOf).total];
    });
    return rankRows(this.#frameRows(sums), 0);
  }

  /** @param {number} own */
  #lines(own) {
    const { profiles } = this.data;
    /** @type {Map<string, TableRow>} */
    const rows = new Map();
    profiles.forEach((profile, side) => {
      const { frame, place, places } = profile.nodes;
      if (places.length < 2) return;
      const sums = profile.sumBy(places.length, (node) => (frame[node] === own ? place[node] : -1));
      places.forEach((it, i) => {
        if (!sums.total.weight[i]) return;
        const name = namePlace(it) || "(no line)";
        const row = rows.get(name) ?? { name, columns: [0, 1].map(() => profiles.map(() => 0)) };
        row.columns[0][side] = profile.value(sums.self.weight[i]);
        row.columns[1][side] = profile.value(sums.total.weight[i]);
        rows.set(name, row);
      });
    });
    return rankRows([...rows.values()], 0);
  }

  /** @param {number} own */
  #makeFunction(own) {
    const { data } = this;
    const frame = data.frames[own];
    /** @type {(id: string, titles: string[], rows: TableRow[], none: string) => HTMLElement} */
    const table = (id, titles, rows, none) =>
      rows.length
        ? this.#makeTable(id, titles.map((title) => make("th", title)), rows, 0)
        : make("p.note", none);
    const hasLines = data.profiles.some(({ nodes }) => nodes.places.length > 1);
    const noLines = hasLines ? "No source lines." : "For source lines, export with --lines.";
    return [
      make(
        "div.actions",
        makeButton("link", "all", () => this.go({ function: "" }), "← All functions"),
        makeButton("link", "locate", this.locate, "Show in the graph"),
        makeButton("link", "copy", () => copyText(frame.name), "Copy name"),
      ),
      make("h2.function", frame.name),
      make("p.origin", frame.parameters || frame.address),
      make("p.origin", describeOrigin(frame)),
      makeCostTable(data, measureFunction(data, own, "")),
      table("callers", ["Total", "Called by"], this.#neighbours(own, true), "No callers."),
      table("callees", ["Total", "Calls"], this.#neighbours(own, false), "No callees."),
      table("lines", ["Self", "Total", "Line"], this.#lines(own), noLines),
    ];
  }

  /**
   * @param {string} id
   * @param {HTMLElement[]} headings
   * @param {TableRow[]} rows
   * @param {number} column The figure whose times and waits are told.
   */
  #makeTable(id, headings, rows, column) {
    const more = this.#more.get(id) ?? 0;
    const limit = (id === "ranking" ? FIRST_FUNCTIONS : FIRST_NEIGHBOURS) + more;
    const showMore = () => (this.#more.set(id, more + MORE_ROWS), this.#redraw());
    const rest = `${NUMBERS.format(rows.length - limit)} more`;
    const body = rows.slice(0, limit).map((row) => this.#makeRow(id, row, column));
    return make(
      "section",
      having(make("table.list", make("thead", make("tr", ...headings)), make("tbody", ...body)), {
        id,
      }),
      rows.length > limit && make("p.more", makeButton("link", `more ${id}`, showMore, rest)),
    );
  }

  /**
   * @param {string} table
   * @param {TableRow} row
   * @param {number} column
   */
  #makeRow(table, { name, frame, columns, costs }, column) {
    const { data } = this;
    const figures = columns.map((values) => {
      const cell = make("td", formatValues(values, data));
      if (!data.compares) return cell;
      if (values[0] !== values[1]) cell.className = values[1] > values[0] ? "grew" : "shrank";
      return having(cell, { title: formatSides(values, data) });
    });
    if (frame === undefined) return make("tr", ...figures, make("td.place", makePlace(name)));
    const { id, dso, kind } = data.frames[frame];
    const choose = () => this.go({ function: id });
    const where = kind === "inlined" ? "inlined" : dso;
    const lines = [data.markOf(data.frames[frame]), costs && formatWaits(costs(column), data)];
    const label = [
      shortenName(name),
      where && make("small", where),
      ...lines.map((line) => line && make("small.line", line)),
    ];
    const link = makeButton("name", `${table} ${id}`, choose, ...label);
    return make("tr", ...figures, make("td", having(link, { title: `${name}\n${dso}` })));
  }
}

/**
 * By one figure, then by the last: by their values or, in a comparison, their changes.
 * @template {TableRow} T
 * @param {T[]} rows
 * @param {number} column
 * @param {(change: number) => number} [rank]
 */
function rankRows(rows, column, rank = Math.abs) {
  /** @type {(values: number[]) => number} */
  const rankOf = (values) => (values.length > 1 ? rank(values[1] - values[0]) : values[0]);
  /** @type {(a: T, b: T, i: number) => number} */
  const by = (a, b, i) => rankOf(b.columns[i]) - rankOf(a.columns[i]);
  return rows.sort((a, b) => by(a, b, column) || by(a, b, a.columns.length - 1));
}
