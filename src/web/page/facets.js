// The ways to choose among the series: by process and thread, state, host, label or recording. A
// series passes if, in each facet where anything is chosen, it belongs to a chosen row.

/**
 * @typedef {object} FacetRow
 * @property {string} id Its facet and the values that lead to it.
 * @property {string} label
 * @property {string} note Such as a pid.
 * @property {FacetRow | null} parent
 * @property {FacetRow[]} children
 * @property {number[]} weights In each profile, under the range and the other facets.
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
    this.root = { id: key, label: title, note: "", parent: null, children: [], weights: [] };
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
      row = { id, label: label || "(none)", note, parent, children: [], weights: [] };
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

  /** @param {(side: number, series: number) => number} weightOf */
  weigh(weightOf) {
    for (const row of [this.root, ...this.rows.values()]) row.weights = this.leaves.map(() => 0);
    this.leaves.forEach((leaves, side) =>
      leaves.forEach((leaf, series) => {
        const weight = weightOf(side, series);
        for (let /** @type {FacetRow | null} */ row = leaf; row; row = row.parent)
          row.weights[side] += weight;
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
  /** @type {(key: string) => Level} */
  const plain = (key) => (values) => ({ id: values.get(key) ?? "", label: values.get(key) ?? "" });
  /** @type {Level} Pids of different recordings are equal only by chance. */
  const byPid = (values) => {
    const id = [values.get("pid"), values.get("recording")].filter(Boolean).join(" in ");
    return { id, label: values.get("process") ?? "", note: `pid ${id}` };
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
