// Turns what packing.c wrote into typed arrays.

/**
 * @typedef {"user" | "kernel" | "jit" | "inlined" | "unknown" | "truncated" | "skipped" | "group"
 *   | "root"} Kind
 *
 * @typedef {object} Frame What a box is named after. All profiles of a page share one list.
 * @property {string} name
 * @property {string} dso
 * @property {Kind} kind
 * @property {string} parameters Only where another function has the same name, as is the next.
 * @property {string} address
 * @property {string} id For the address: the name, with a number if others have it too.
 * @property {number} merged How many of a profile's functions it stands for.
 * @property {number} order Its place in the order of names.
 *
 * @typedef {object} PackedView One thing that can be weighed. Times are in nanoseconds.
 * @property {string} name
 * @property {string} unit Of the weights.
 * @property {"event" | "off-cpu" | "wall" | "elapsed"} kind
 * @property {number[]} recordings Their ids.
 * @property {string[]} remarks What changes the meaning of its figures.
 * @property {number} total Of its weights.
 * @property {number} start Of slice 1. Slice 0 holds what has no time.
 * @property {number} end
 * @property {number} width Of a slice; 0 if there are no times.
 * @property {boolean} coarse Whether slices were merged to keep the page small.
 * @property {number} period
 * @property {number} cellCount
 * @property {string} cells
 *
 * @typedef {object} PackedSpan Those of one name. Times are in nanoseconds.
 * @property {string} kind
 * @property {string} name
 * @property {number} count
 * @property {number} total
 * @property {number[]} percentiles
 * @property {number} max
 *
 * @typedef {object} PackedProfile
 * @property {string} command
 * @property {string} filters
 * @property {[name: string, dso: string, kind: Kind, parameters?: string, address?: string][]}
 *   functions
 * @property {string[]} texts Files and the keys' values. The first is empty, and stands for none.
 * @property {number} nodeCount
 * @property {string} nodes
 * @property {string[]} keys
 * @property {number} seriesCount
 * @property {string} series
 * @property {PackedSpan[]} spans
 * @property {number} nestCount
 * @property {string} nests
 * @property {PackedView[]} views
 * @property {string[]} explanations Of what the page lacks.
 * @property {[id: number, title: string, lost: number, kept: number][]} recordings With their
 *   samples of all events.
 * @property {[kind: string, message: string, counts: PackedCount[]][]} diagnostics Gravest first.
 *
 * @typedef {[subject: string, recording: number, count: number]} PackedCount
 * @typedef {{absolute: boolean, ignoresDso: boolean, sides: PackedProfile[]}} Packed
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
 * @param {Packed} packed
 */
function unpackFrames({ sides, ignoresDso }) {
  const blank = { dso: "", parameters: "", address: "", id: "", merged: 1, order: 0 };
  /** @type {Frame[]} */
  const frames = [{ ...blank, name: "all", kind: "root" }];
  /** @type {Map<string, number>} */
  const byName = new Map();
  const frameOfFunction = sides.map(({ functions }) => {
    /** @type {number[]} */
    const counts = [];
    return functions.map(([name, ownDso, kind, parameters = "", address = ""]) => {
      const dso = ignoresDso ? "" : ownDso;
      const key = `${name}\0${dso}`;
      const merges = sides.length > 1 || kind === "jit" || kind === "unknown";
      const twin = { parameters, address };
      let frame = merges ? byName.get(key) : undefined;
      frame ??= frames.push({ ...blank, ...(!merges && twin), name, dso, kind, id: name }) - 1;
      byName.set(key, frame);
      counts[frame] = (counts[frame] ?? 0) + 1;
      frames[frame].merged = Math.max(frames[frame].merged, counts[frame]);
      return frame;
    });
  });
  const sorted = frames
    .slice(1)
    .sort((a, b) => compareText(a.name, b.name) || compareText(a.dso, b.dso));
  let namesake = 0;
  sorted.forEach((frame, order) => {
    frame.order = order;
    namesake = frame.name === sorted[order - 1]?.name ? namesake + 1 : 0;
    if (namesake) frame.id += `\t${namesake}`;
  });
  return { frames, frameOfFunction };
}

/**
 * Node 0 is the root and a parent comes before its children, so every sum is one loop, however deep
 * the stacks are. A node's place is an index of `places`, of which the first is none.
 * @param {PackedProfile} packed
 * @param {number[]} frameOfFunction
 */
function unpackNodes({ nodeCount: count, nodes, texts }, frameOfFunction) {
  const [parent, frame, place, firstChild, nextSibling] = [0, 1, 2, 3, 4].map(
    () => new Int32Array(count),
  );
  const places = [{ file: "", line: 0 }];
  /** @type {Map<number, number>} */
  const placeOf = new Map();
  const next = numberReader(nodes);
  for (let node = 1; node < count; node++) {
    parent[node] = node - next();
    const doubled = next();
    frame[node] = frameOfFunction[doubled >> 1];
    nextSibling[node] = firstChild[parent[node]];
    firstChild[parent[node]] = node;
    if (!(doubled & 1)) continue;
    const [file, line] = [next(), next()];
    const key = line * texts.length + file;
    place[node] = placeOf.get(key) ?? places.push({ file: texts[file], line }) - 1;
    placeOf.set(key, place[node]);
  }
  return { count, parent, frame, place, places, firstChild, nextSibling };
}

/**
 * For each series, its value of each key.
 * @param {PackedProfile} packed
 * @returns {Map<string, string>[]}
 */
function unpackSeries({ keys, seriesCount, series, texts }) {
  const next = numberReader(series);
  return Array.from({ length: seriesCount }, () => new Map(keys.map((k) => [k, texts[next()]])));
}

/**
 * A cell is the cost of one stack, in one series, nest of spans and slice of time. Under off-CPU
 * time, it also tells how many waits enter it from the slice before, and how long its longest lasts
 * in all.
 * @param {PackedView} view
 * @param {boolean} hasNests
 */
function unpackCells({ cellCount: count, cells, period, kind }, hasNests) {
  const [leaf, series, nest, slice] = [0, 1, 2, 3].map(() => new Int32Array(count));
  const [samples, weight] = [0, 1].map(() => new Float64Array(count));
  const [entering, longest] = [0, 1].map(() => new Float64Array(kind === "off-cpu" ? count : 0));
  const next = numberReader(cells);
  for (let cell = 0, follows = 0; cell < count; cell++) {
    leaf[cell] = follows ? leaf[cell - 1] : next();
    series[cell] = follows ? series[cell - 1] : next();
    if (hasNests) nest[cell] = follows ? nest[cell - 1] : next();
    const doubled = next();
    slice[cell] = doubled >> 1;
    follows = doubled & 1;
    samples[cell] = next();
    const raised = next();
    weight[cell] = raised ? raised - 1 : samples[cell] * period;
    if (!longest.length) continue;
    entering[cell] = next();
    const length = next();
    longest[cell] = length ? length - 1 : weight[cell];
  }
  return { count, leaf, series, nest, slice, samples, weight, entering, longest };
}
