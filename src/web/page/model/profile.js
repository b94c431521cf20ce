// One call tree, and what its nodes cost under the present filters.

/**
 * @typedef {object} Cost
 * @property {number} samples Or waits, under off-CPU time.
 * @property {number} weight
 * @property {number} waiting Its part of the weight, under wall time.
 * @property {number} longest Of the waits, under off-CPU time.
 *
 * @typedef {{first: number, end: number}} Slices From the first to the one before the end.
 */

/** A list of costs. */
class Costs {
  /** @param {number} count */
  constructor(count) {
    this.samples = new Float64Array(count);
    this.weight = new Float64Array(count);
    this.waiting = new Float64Array(count);
    this.longest = new Float64Array(count);
  }

  /** @param {number} index */
  at(index) {
    const cost = noCost();
    this.addTo(cost, index);
    return cost;
  }

  /**
   * @param {number} index
   * @param {Costs} costs
   * @param {number} from
   */
  add(index, costs, from) {
    this.samples[index] += costs.samples[from];
    this.weight[index] += costs.weight[from];
    this.waiting[index] += costs.waiting[from];
    if (costs.longest[from] > this.longest[index]) this.longest[index] = costs.longest[from];
  }

  /**
   * @param {Cost} sum
   * @param {number} index
   */
  addTo(sum, index) {
    sum.samples += this.samples[index];
    sum.weight += this.weight[index];
    sum.waiting += this.waiting[index];
    sum.longest = Math.max(sum.longest, this.longest[index]);
  }
}

/** @returns {Cost} */
function noCost() {
  return { samples: 0, weight: 0, waiting: 0, longest: 0 };
}

/**
 * @param {Cost} sum
 * @param {Cost} cost
 */
function addCost(sum, cost) {
  sum.samples += cost.samples;
  sum.weight += cost.weight;
  sum.waiting += cost.waiting;
  sum.longest = Math.max(sum.longest, cost.longest);
}

/** @param {PackedView} view */
function sliceCount({ start, end, width }) {
  return width && Math.floor((end - start) / width) + 1;
}

class Profile {
  /** @type {Map<PackedView, ReturnType<typeof unpackCells>>} */
  #cells = new Map();
  /** @type {ReturnType<Profile["sumBy"]> | undefined} */
  #byFrame;

  self = new Costs(1);
  total = new Costs(1);
  /** By slice: the cost of the chosen series, whatever the range. */
  overTime = new Costs(1);
  /** By series: its cost within the range, chosen or not. */
  bySeries = new Costs(0);
  /** By nest of spans: its weight within the range and the chosen series, chosen or not. */
  byNest = new Float64Array(0);
  /** A flag for each series. */
  chosen = new Uint8Array(0);

  /**
   * @param {PackedProfile} packed
   * @param {number[]} frameOfFunction
   * @param {{frameCount: number, absolute: boolean}} page
   */
  constructor(packed, frameOfFunction, page) {
    this.packed = packed;
    this.page = page;
    this.nodes = unpackNodes(packed, frameOfFunction);
    this.series = unpackSeries(packed);
    this.nests = new Nests(packed);
    this.view = packed.views[0];
  }

  /**
   * Counts all anew, in one pass over the cells and one over the nodes.
   * @param {PackedView} view
   * @param {Uint8Array} chosen A flag for each series.
   * @param {Slices | null} range
   * @param {Uint8Array | null} within A flag for each nest of spans.
   */
  filter(view, chosen, range, within) {
    const cells = this.#cells.get(view) ?? unpackCells(view, this.nests.count > 1);
    this.#cells.set(view, cells);
    this.view = view;
    this.chosen = chosen;
    this.#byFrame = undefined;
    const { count, parent } = this.nodes;
    const self = (this.self = new Costs(count));
    const overTime = (this.overTime = new Costs(sliceCount(view) + 1));
    const bySeries = (this.bySeries = new Costs(this.series.length));
    const byNest = (this.byNest = new Float64Array(this.nests.count));
    const waits = Uint8Array.from(
      this.series,
      (values) => +(view.kind === "wall" && values.get("state") !== "running"),
    );
    const { first, end } = range ?? { first: 0, end: overTime.weight.length };
    const hasLengths = cells.longest.length > 0;
    /** @type {(costs: Costs, index: number, cell: number) => void} */
    const add = (costs, index, cell) => {
      costs.samples[index] += cells.samples[cell];
      costs.weight[index] += cells.weight[cell];
      costs.waiting[index] += cells.weight[cell] * waits[cells.series[cell]];
      if (!hasLengths) return;
      if (cells.slice[cell] === first) costs.samples[index] += cells.entering[cell];
      costs.longest[index] = Math.max(costs.longest[index], cells.longest[cell]);
    };

    for (let cell = 0; cell < cells.count; cell++) {
      const series = cells.series[cell];
      const slice = cells.slice[cell];
      const isInRange = slice >= first && slice < end;
      if (chosen[series] && isInRange) byNest[cells.nest[cell]] += cells.weight[cell];
      if (within && !within[cells.nest[cell]]) continue;
      if (chosen[series]) add(overTime, slice, cell);
      if (!isInRange) continue;
      add(bySeries, series, cell);
      if (chosen[series]) add(self, cells.leaf[cell], cell);
    }
    const total = (this.total = new Costs(count));
    for (let node = count - 1; node > 0; node--) {
      total.add(node, self, node);
      total.add(parent[node], total, node);
    }
  }

  get whole() {
    return this.total.at(0);
  }

  /** Those that add to the graph; for an empty one, those that could have. */
  get recordings() {
    const { packed, view, series, chosen, bySeries } = this;
    const titles = new Set(
      series.map((values, i) => chosen[i] && bySeries.weight[i] && values.get("recording")),
    );
    const drawn = packed.recordings.filter(([, title]) => titles.has(title));
    const ids = new Set(view.recordings);
    return drawn.length ? drawn : packed.recordings.filter(([id]) => ids.has(id));
  }

  /**
   * What widths and changes are of: a weight's share, or with --absolute its mean in a recording.
   * @param {number} weight
   */
  value(weight) {
    const whole = this.page.absolute ? this.view.recordings.length : this.total.weight[0];
    return weight && weight / whole;
  }

  /**
   * Sums the nodes by a key. In a total, a stack that has the key twice counts once.
   * @param {number} keyCount
   * @param {(node: number) => number} keyOf Negative for a node that does not count.
   */
  sumBy(keyCount, keyOf) {
    const { parent, firstChild, nextSibling } = this.nodes;
    const [self, total] = [new Costs(keyCount), new Costs(keyCount)];
    const onStack = new Int32Array(keyCount);
    for (let node = firstChild[0]; node !== NO_NODE;) {
      const key = keyOf(node);
      if (key >= 0) {
        self.add(key, this.self, node);
        if (!onStack[key]++) total.add(key, this.total, node);
      }
      let next = this.total.weight[node] || this.total.samples[node] ? firstChild[node] : NO_NODE;
      for (; next === NO_NODE && node !== NO_NODE; node = parent[node]) {
        const left = keyOf(node);
        if (left >= 0) onStack[left]--;
        next = nextSibling[node];
      }
      node = next;
    }
    return { self, total };
  }

  /** The cost of each function. */
  get byFrame() {
    const { frame } = this.nodes;
    return (this.#byFrame ??= this.sumBy(this.page.frameCount, (node) => frame[node]));
  }

  /**
   * Marks the nodes that have a chosen frame, or an ancestor with one.
   * @param {Uint8Array} chosen A flag for each frame.
   */
  markUnder(chosen) {
    const { count, frame, parent } = this.nodes;
    const marks = new Uint8Array(count);
    for (let node = 1; node < count; node++)
      marks[node] = chosen[frame[node]] | marks[parent[node]];
    return marks;
  }
}
