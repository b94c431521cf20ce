// Numbers and kinds of frame in words.

/** @type {Partial<Record<Kind, string>>} */
const KIND_NAMES = {
  user: "User",
  inlined: "Inlined",
  jit: "JIT",
  kernel: "Kernel",
  unknown: "Unnamed",
  truncated: "Cut stacks",
  skipped: "Gaps in stacks",
};
/** The kinds of frame that stand for missing ones, with what they mean. */
const STAND_INS = new Map([
  ["truncated", "The outer frames of these stacks are missing."],
  ["skipped", "One or more frames are missing here, and nothing tells their names."],
]);

// Made once: toLocaleString would make one for each number.
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/**
 * @param {number} value
 * @param {number} low Wins over `high`.
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * A map's entry, which is made if it is not there.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} create
 */
function obtain(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return /** @type {V} */ (map.get(key));
}

/**
 * By code unit, so that the order is the same in every locale.
 * @param {string} a
 * @param {string} b
 */
function compareText(a, b) {
  return +(a > b) - +(a < b);
}

/** @param {number} share */
function formatShare(share) {
  return share > 0 && share < 0.00005 ? "<0.01%" : `${(100 * share).toFixed(2)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun, plural = `${noun}s`) {
  return `${NUMBERS.format(count)} ${count === 1 ? noun : plural}`;
}

/** @param {number} nanoseconds */
function formatTime(nanoseconds) {
  const step = clamp(Math.floor(Math.log10(nanoseconds) / 3), 0, 3);
  const time = NUMBERS.format(nanoseconds / 1000 ** step);
  return nanoseconds ? `${time} ${["ns", "µs", "ms", "s"][step]}` : "0";
}

/**
 * @param {number} weight
 * @param {string} unit
 */
function formatWeight(weight, unit) {
  if (unit === "nanoseconds") return formatTime(weight);
  return unit === "samples" ? formatCount(weight, "sample") : `${NUMBERS.format(weight)} ${unit}`;
}

/** @param {PackedView} view */
function hasWaits({ kind }) {
  return kind === "off-cpu" || kind === "wall";
}

/**
 * The weight, and then the samples or the waits, unless they are the same or both are among them.
 * @param {Cost} cost
 * @param {PackedView} view
 */
function formatCost({ samples, weight, longest }, { unit, kind }) {
  if (kind === "off-cpu") {
    const time = unit === "samples" ? [] : [formatTime(weight)];
    return [...time, formatCount(samples, "wait"), `longest ${formatTime(longest)}`];
  }
  const counts = unit !== "samples" && kind !== "wall";
  return [formatWeight(weight, unit), ...(counts ? [formatCount(samples, "sample")] : [])];
}

/**
 * What a list adds to a share of time that has waits in it; else nothing.
 * @param {Cost[]} costs In each profile.
 * @param {Data} data
 */
function formatWaits(costs, { view }) {
  if (!hasWaits(view) || !costs.some(({ weight }) => weight)) return "";
  const sides = costs.map((cost) => {
    const waiting = cost.waiting ? [`${formatWeight(cost.waiting, view.unit)} waiting`] : [];
    return cost.weight ? [...formatCost(cost, view), ...waiting].join(" · ") : "0";
  });
  return sides.join(" → ");
}

/**
 * A value, as `Profile.value` gives it.
 * @param {number} value
 * @param {Data} data
 */
function formatValue(value, { absolute, view }) {
  return absolute ? formatWeight(value, view.unit) : formatShare(value);
}

/**
 * A difference of two values: in their unit, or in percentage points.
 * @param {number} change
 * @param {Data} data
 */
function formatChange(change, data) {
  const size = Math.abs(change);
  const amount = data.absolute ? formatValue(size, data) : `${(100 * size).toFixed(2)} pt`;
  return `${change < 0 ? "−" : "+"}${amount}`;
}

/**
 * One value, or the change between two.
 * @param {number[]} values
 * @param {Data} data
 */
function formatValues(values, data) {
  return data.compares ? formatChange(values[1] - values[0], data) : formatValue(values[0], data);
}

/**
 * @param {number[]} values
 * @param {Data} data
 */
function formatSides(values, data) {
  return values.map((value) => formatValue(value, data)).join(" → ");
}

/** @param {Frame} frame */
function describeOrigin({ dso, kind, merged }) {
  const meaning = STAND_INS.get(kind);
  if (meaning) return meaning;
  if (kind === "jit") return "JIT code";
  const many = `${formatCount(merged, "place")} with no name, which may be many functions`;
  const what = kind === "unknown" && merged > 1 ? many : KIND_NAMES[kind];
  return [dso, what].filter(Boolean).join(" · ");
}
