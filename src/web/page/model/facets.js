// The ways to choose among the series: by process and thread, state, host, label or recording. A
// series passes if, in each facet where anything is chosen, it belongs to a chosen row.

/**
 * @typedef {object} FacetRow
 * @property {string} id Its facet and the values that lead to it.
 * @property {string} label
 * @property {string} note Such as a pid.
 * @property {FacetRow | null} parent
 * @property {FacetRow[]} children
 * @property {Cost[]} costs In each profile, under the range and the other facets.
 *
 * @typedef {(values: Map<string, string>) => {id: string, label: string, note?: string}} Level
 */

class Facet {
  /** @type {Map<string, FacetRow>} */
  rows = new Map();

  /**
   * @param {string} key
   * @param {string} title
   * @param {Level[]} levels
   * @param {Profile[]} profiles
   */
  constructor(key, title, levels, profiles) {
    this.title = title;
    /** @type {FacetRow} */
    this.root = { id: key, label: title, note: "", parent: null, children: [], costs: [] };
    /** For each profile and series, its row of the last level. */
    this.leaves = profiles.map(({ series }) =>
      series.map((values) => levels.reduce((row, at) => this.#child(row, at(values)), this.root)),
    );
  }

  /**
   * @param {FacetRow} parent
   * @param {ReturnType<Level>} value
   */
  #child(parent, { id: own, label, note = "" }) {
    const id = `${parent.id}/${own.replace(/[/\\]/g, "\\$&")}`;
    let row = this.rows.get(id);
    if (!row) {
      row = { id, label: label || "(none)", note, parent, children: [], costs: [] };
      this.rows.set(id, row);
      parent.children.push(row);
    }
    return row;
  }

  /**
   * For each profile and series, whether it passes.
   * @param {string[]} ids Of the chosen rows of all facets.
   */
  choose(ids) {
    const chosen = new Set(ids.flatMap((id) => this.rows.get(id) ?? []));
    /** @type {(row: FacetRow | null) => boolean} */
    const passes = (row) => !!row && (chosen.has(row) || passes(row.parent));
    return this.leaves.map((leaves) => leaves.map((leaf) => !chosen.size || passes(leaf)));
  }

  /** @param {(side: number, series: number) => Cost | null} costOf */
  weigh(costOf) {
    for (const row of [this.root, ...this.rows.values()]) row.costs = this.leaves.map(noCost);
    this.leaves.forEach((leaves, side) =>
      leaves.forEach((leaf, series) => {
        const cost = costOf(side, series);
        for (let /** @type {FacetRow | null} */ row = leaf; row && cost; row = row.parent)
          addCost(row.costs[side], cost);
      }),
    );
  }
}

/**
 * The facets that all profiles have. But for the processes, one with a single row is of no use.
 * @param {Profile[]} profiles
 */
function findFacets(profiles) {
  const keys = profiles[0].packed.keys.filter((key) =>
    profiles.every(({ packed }) => packed.keys.includes(key)),
  );
  const shorten = pathShortener(profiles[0].packed.recordings.map(([, title]) => title));
  /** @type {(key: string) => Level} */
  const plain = (key) => (values) => {
    const id = values.get(key) ?? "";
    return { id, label: key === "recording" ? shorten(id) : id };
  };
  /** @type {Level} Pids of different recordings are equal only by chance. */
  const byPid = (values) => {
    const [pid, recording, label = ""] = ["pid", "recording", "process"].map((it) => values.get(it));
    if (!recording) return { id: `${pid}`, label, note: `pid ${pid}` };
    return { id: `${pid} in ${recording}`, label, note: `pid ${pid} in ${shorten(recording)}` };
  };
  /** @type {Level} */
  const byTid = (values) => {
    const [tid, label = ""] = [values.get("tid"), values.get("thread")];
    return { id: `${tid} ${label}`, label, note: `tid ${tid}` };
  };

  const facets = [];
  const inner = keys.includes("tid") ? [byPid, byTid] : [plain("thread")];
  if (keys.includes("thread"))
    facets.push(new Facet("process", "Process", [plain("process"), ...inner], profiles));
  for (const key of keys) {
    if (["process", "pid", "thread", "tid"].includes(key)) continue;
    const title = key.startsWith("label:") ? key.slice(6) : key[0].toUpperCase() + key.slice(1);
    const facet = new Facet(key, title, [plain(key)], profiles);
    if (facet.rows.size > 1) facets.push(facet);
  }
  return facets;
}
