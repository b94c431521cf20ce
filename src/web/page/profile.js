// One call tree, and what its nodes cost under the present filters.

/**
 * @typedef {{samples: number, weight: number, waiting: number}} Cost `waiting` is part of `weight`.
 * @typedef {{first: number, end: number}} Slices From the first to the one before the end.
 */

/** A list of costs. */
class Costs {
  /** @param {number} count */
  constructor(count) {
    this.samples = new Float64Array(count);
    this.weight = new Float64Array(count);
    this.waiting = new Float64Array(count);
  }

  /** @param {number} index */
  at(index) {
    const { samples, weight, waiting } = this;
    return { samples: samples[index], weight: weight[index], waiting: waiting[index] };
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
  }

  /**
   * @param {Cost} sum
   * @param {number} index
   */
  addTo(sum, index) {
    sum.samples += this.samples[index];
    sum.weight += this.weight[index];
    sum.waiting += this.waiting[index];
  }
}

/** @returns {Cost} */
function noCost() {
  return { samples: 0, weight: 0, waiting: 0 };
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
  /** By slice: the weight of all series. */
  allOverTime = new Float64Array(1);
  /** By series: its weight within the range, chosen or not. */
  bySeries = new Float64Array(0);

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
    this.view = packed.views[0];
  }

  /**
   * Counts all anew, in one pass over the cells and one over the nodes.
   * @param {PackedView} view
   * @param {Uint8Array} chosen A flag for each series.
   * @param {Slices | null} range
   */
  filter(view, chosen, range) {
    const cells = this.#cells.get(view) ?? unpackCells(view);
    this.#cells.set(view, cells);
    this.view = view;
    this.#byFrame = undefined;
    const { count, parent } = this.nodes;
    const self = (this.self = new Costs(count));
    const overTime = (this.overTime = new Costs(sliceCount(view) + 1));
    const allOverTime = (this.allOverTime = new Float64Array(sliceCount(view) + 1));
    const bySeries = (this.bySeries = new Float64Array(this.series.length));
    const waits = Uint8Array.from(
      this.series,
      (values) => +(view.kind === "wall" && values.get("state") !== "running"),
    );
    const { first, end } = range ?? { first: 0, end: overTime.weight.length };

    for (let cell = 0; cell < cells.count; cell++) {
      const series = cells.series[cell];
      const slice = cells.slice[cell];
      const weight = cells.weight[cell];
      const inRange = slice >= first && slice < end;
      allOverTime[slice] += weight;
      if (inRange) bySeries[series] += weight;
      if (!chosen[series]) continue;
      overTime.weight[slice] += weight;
      overTime.waiting[slice] += weight * waits[series];
      if (!inRange) continue;
      const leaf = cells.leaf[cell];
      self.samples[leaf] += cells.samples[cell];
      self.weight[leaf] += weight;
      self.waiting[leaf] += weight * waits[series];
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

  /**
   * What widths and changes are of: a weight's share, or with --absolute its mean in a recording.
   * @param {number} weight
   */
  value(weight) {
    return weight && weight / (this.page.absolute ? this.view.recordings : this.total.weight[0]);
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
