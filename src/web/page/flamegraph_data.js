// The profiles that flamegraph.c wrote into the page, unpacked into typed arrays. The page's
// scripts are joined into one module, of which this is the first part.

/**
 * @typedef {"user" | "kernel" | "jit" | "inlined" | "unknown" | "truncated" | "group" | "root"} Kind
 *
 * @typedef {object} Frame What a box is named after. All profiles of a page share one list.
 * @property {string} name
 * @property {string} dso
 * @property {Kind} kind
 * @property {number} order Its place in the order of names.
 *
 * @typedef {object} PackedProfile
 * @property {string} command
 * @property {string} event
 * @property {string} unit Of the weights.
 * @property {string} filters
 * @property {[name: string, dso: string, kind: Kind][]} functions
 * @property {string[]} files The first is empty, and stands for none.
 * @property {number} nodeCount
 * @property {string} nodes
 *
 * @typedef {{samples: number, weight: number}} Cost
 */

const ROOT_FRAME = 0;
const NO_NODE = 0; // for links, as the root is nobody's child

/**
 * Reads numbers in base 26 whose last digit is a small letter and whose others are capitals.
 * @param {string} text
 */
function numberReader(text) {
  const CAPITAL_A = 65;
  const SMALL_A = 97;
  let at = 0;
  return () => {
    for (let value = 0; ;) {
      const code = text.charCodeAt(at++);
      if (code < SMALL_A) value = value * 26 + (code - CAPITAL_A);
      else return value * 26 + (code - SMALL_A);
    }
  };
}

/**
 * Gives each profile's functions their frames. Native functions that share a name stay apart,
 * unless two profiles are compared: then names are all that they have in common.
 * @param {PackedProfile[]} packed
 */
function assignFrames(packed) {
  /** @type {Frame[]} */
  const frames = [{ name: "all", dso: "", kind: "root", order: 0 }];
  /** @type {Map<string, number>} */
  const byName = new Map();
  const frameOfFunction = packed.map(({ functions }) =>
    functions.map(([name, dso, kind]) => {
      const key = `${name}\0${dso}`;
      const merges = packed.length > 1 || kind === "jit" || name === "unknown";
      const known = merges ? byName.get(key) : undefined;
      if (known !== undefined) return known;
      byName.set(key, frames.length);
      return frames.push({ name, dso, kind, order: 0 }) - 1;
    }),
  );
  // By code unit, so that the order is the same in every locale.
  const compare = (/** @type {string} */ a, /** @type {string} */ b) => +(a > b) - +(a < b);
  [...frames]
    .sort((a, b) => compare(a.name, b.name) || compare(a.dso, b.dso))
    .forEach((frame, order) => (frame.order = order));
  return { frames, frameOfFunction };
}

/**
 * One call tree. Node 0 is the root and a parent comes before its children, so every sum is one
 * loop, however deep the stacks are.
 */
class Profile {
  /**
   * @param {PackedProfile} packed
   * @param {number[]} frameOfFunction
   */
  constructor({ command, event, unit, filters, files, nodeCount, nodes }, frameOfFunction) {
    this.about = { command, event, unit, filters };
    this.files = files;
    this.count = nodeCount;
    this.parent = new Int32Array(nodeCount);
    this.frame = new Int32Array(nodeCount);
    this.file = new Int32Array(nodeCount);
    this.line = new Int32Array(nodeCount);
    this.self = { samples: new Float64Array(nodeCount), weight: new Float64Array(nodeCount) };

    const next = numberReader(nodes);
    for (let node = 1; node < nodeCount; node++) {
      this.parent[node] = node - next();
      this.frame[node] = frameOfFunction[next()];
      this.self.samples[node] = next();
      if (this.self.samples[node]) this.self.weight[node] = next();
      if (files.length > 1) this.file[node] = next();
      if (this.file[node]) this.line[node] = next();
    }

    this.total = { samples: this.self.samples.slice(), weight: this.self.weight.slice() };
    this.firstChild = new Int32Array(nodeCount);
    this.nextSibling = new Int32Array(nodeCount);
    for (let node = nodeCount - 1; node > 0; node--) {
      const parent = this.parent[node];
      this.total.samples[parent] += this.total.samples[node];
      this.total.weight[parent] += this.total.weight[node];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }
  }

  /** @returns {Cost} */
  get whole() {
    return { samples: this.total.samples[0], weight: this.total.weight[0] };
  }

  /** @param {Cost} cost */
  share(cost) {
    return cost.weight && cost.weight / this.total.weight[0];
  }

  /**
   * Marks the nodes that have a chosen frame, or an ancestor with one.
   * @param {Uint8Array} chosen A flag for each frame.
   */
  markUnder(chosen) {
    const marks = new Uint8Array(this.count);
    for (let node = 1; node < this.count; node++)
      marks[node] = chosen[this.frame[node]] | marks[this.parent[node]];
    return marks;
  }

  /**
   * Marks the nodes that have a chosen frame, or a descendant with one.
   * @param {Uint8Array} chosen
   */
  markOver(chosen) {
    const marks = new Uint8Array(this.count);
    for (let node = this.count - 1; node > 0; node--) {
      marks[node] |= chosen[this.frame[node]];
      marks[this.parent[node]] |= marks[node];
    }
    return marks;
  }

  /**
   * The samples that end in a chosen frame, and those that have one anywhere. Each counts once.
   * @param {Uint8Array} chosen
   */
  measure(chosen) {
    const under = this.markUnder(chosen);
    const self = { samples: 0, weight: 0 };
    const total = { samples: 0, weight: 0 };
    for (let node = 1; node < this.count; node++) {
      if (under[node]) addCost(total, this.self, node);
      if (chosen[this.frame[node]]) addCost(self, this.self, node);
    }
    return { self, total };
  }
}

/**
 * @param {Cost} sum
 * @param {{samples: Float64Array, weight: Float64Array}} costs
 * @param {number} node
 */
function addCost(sum, costs, node) {
  sum.samples += costs.samples[node];
  sum.weight += costs.weight[node];
}

/** All that the page shows: one profile, or a before and an after. */
class Data {
  /** @param {PackedProfile[]} packed */
  constructor(packed) {
    const { frames, frameOfFunction } = assignFrames(packed);
    this.frames = frames;
    this.profiles = packed.map((profile, side) => new Profile(profile, frameOfFunction[side]));
    this.compares = packed.length > 1;
  }

  /**
   * A flag for each frame. The root is never chosen.
   * @param {(frame: Frame) => boolean} test
   */
  choose(test) {
    return Uint8Array.from(this.frames, (frame, i) => +(i !== ROOT_FRAME && test(frame)));
  }
}
