// The spans by name, and which of the cells lie within them.

/**
 * @typedef {object} SpanName
 * @property {string} id For the address.
 * @property {string} kind
 * @property {string} name
 * @property {number[]} places In each profile's `spans`; negative where it has none.
 */

/** A span's grade is how many of its name's percentiles it is slower than. */
const PERCENTILES = ["p50", "p90", "p99"];
const GRADES = PERCENTILES.length + 1;

/**
 * The longest in all come first.
 * @param {Profile[]} profiles
 */
function listSpans(profiles) {
  /** @type {Map<string, SpanName>} */
  const byId = new Map();
  profiles.forEach(({ packed }, side) =>
    packed.spans.forEach(({ kind, name }, place) => {
      const id = `${kind}:${name}`;
      const span = obtain(byId, id, () => ({ id, kind, name, places: profiles.map(() => -1) }));
      span.places[side] = place;
    }),
  );
  const total = (/** @type {SpanName} */ { places }) =>
    places.reduce((sum, place, side) => sum + (profiles[side].packed.spans[place]?.total ?? 0), 0);
  return [...byId.values()].sort((a, b) => total(b) - total(a) || compareText(a.id, b.id));
}

/**
 * A nest is the spans that are open in a thread at some moment: those of an outer nest, and one
 * more. Nest 0 has none.
 */
class Nests {
  /** @param {PackedProfile} packed */
  constructor({ nestCount: count, nests }) {
    const next = numberReader(nests);
    this.count = count;
    this.outer = new Int32Array(count);
    this.place = new Int32Array(count);
    this.grade = new Int32Array(count);
    for (let nest = 1; nest < count; nest++) {
      this.outer[nest] = next();
      const mark = next();
      this.place[nest] = Math.floor(mark / GRADES);
      this.grade[nest] = mark % GRADES;
    }
  }

  /**
   * For each nest, whether it has a span of this name and at least this grade.
   * @param {number} place
   * @param {number} grade
   */
  having(place, grade) {
    const flags = new Uint8Array(this.count);
    for (let nest = 1; nest < this.count; nest++) {
      const adds = this.place[nest] === place && this.grade[nest] >= grade;
      flags[nest] = flags[this.outer[nest]] | +adds;
    }
    return flags;
  }

  /**
   * Sums the nests' weights by name. A nest that has a name twice counts once.
   * @param {Float64Array} weights
   */
  sumByName(weights) {
    /** @type {number[]} */
    const sums = [];
    weights.forEach((weight, nest) => {
      const places = new Set();
      for (; weight && nest; nest = this.outer[nest]) places.add(this.place[nest]);
      for (const place of places) sums[place] = (sums[place] ?? 0) + weight;
    });
    return sums;
  }
}
