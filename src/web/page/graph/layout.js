// Gives boxes their places in rows. Neighbours too narrow to see become one run, whose children are
// not laid out, so neither depth nor size slows a redraw.

/**
 * @typedef {object} Span A place in a row, in CSS pixels.
 * @property {Box} box
 * @property {number} x
 * @property {number} width
 * @property {Box[]} [run] Makes it stand for these boxes, of which `box` is the first.
 */

const MIN_BOX_WIDTH = 1;
const PIECES_OF_A_RUN = 8; // an opened run is cut up, so that each click leads further
const MIN_FULL_CHANGE = 0.01; // of the zoomed width: noise is not to look like a change

/**
 * @param {number[]} values
 * @param {number[]} blend
 */
function blended(values, blend) {
  return values.reduce((sum, value, side) => sum + value * blend[side], 0);
}

/** @param {Box} box */
function changeOf(box) {
  const [before, after] = box.values;
  return after - before;
}

class Layout {
  /** @type {Span[][]} By row, from left to right. */
  rows = [];
  /** Pixels for a size of 1. */
  scale = 0;
  /** In a comparison, the change that gets the strongest colour. */
  fullChange = 0;

  /**
   * @param {Box} focus The box that is zoomed to. If it has no size, the nearest one that has.
   * @param {string} run "FROM-TO" if only some of its children are to fill the width.
   * @param {number[]} blend How much each profile's value counts towards a size.
   */
  constructor(focus, run, blend) {
    this.blend = blend;
    while (focus.parent && !this.size(focus)) focus = focus.parent;
    this.focus = focus;
    const [from, to] = run.split("-").map(Number);
    const opened = to ? focus.children.slice(from, to).filter((box) => this.size(box)) : [];
    this.opensRun = opened.length > 0;
    /** The boxes that fill the width. */
    this.zoomed = this.opensRun ? opened : [focus];
  }

  /** @param {Box} box */
  size(box) {
    return blended(box.values, this.blend);
  }

  /**
   * Whether a box is within the zoom, or on the way to it.
   * @param {Box} box
   */
  reaches(box) {
    const { row } = this.zoomed[0];
    return box.row < row ? this.focus.inRow(box.row) === box : this.zoomed.includes(box.inRow(row));
  }

  /**
   * Whether a box has a place of its own or in a run, and is not hidden beyond one.
   * @param {Box} box
   * @param {number} width
   */
  shows(box, width) {
    const { parent } = box;
    if (!this.size(box) || !this.reaches(box)) return false;
    return !parent || box.row <= this.zoomed[0].row || this.widthOf(parent, width) >= MIN_BOX_WIDTH;
  }

  /**
   * @param {Box} box Within the zoom.
   * @param {number} width
   */
  widthOf(box, width) {
    return this.size(box) * (width / this.#zoomedSize);
  }

  get #zoomedSize() {
    return this.zoomed.reduce((sum, box) => sum + this.size(box), 0);
  }

  /**
   * @param {number} width
   * @param {number} rowLimit
   */
  arrange(width, rowLimit) {
    const size = this.#zoomedSize;
    this.scale = width / size;
    this.rows = [];
    for (let /** @type {Box | null} */ box = this.focus; box; box = box.parent)
      this.rows.push([{ box, x: 0, width }]);
    this.rows.reverse();
    if (this.opensRun)
      this.rows.push(this.#place(this.zoomed, 0, this.zoomed.length / PIECES_OF_A_RUN));
    while (this.rows.length < rowLimit) {
      const parents = this.rows[this.rows.length - 1].filter((span) => !span.run);
      const row = parents.flatMap(({ box, x }) => this.#place(box.children, x, Infinity));
      if (!row.length) break;
      this.rows.push(row);
    }
    if (this.focus.tree.data.compares)
      this.fullChange = this.rows
        .slice(this.zoomed[0].row)
        .flat()
        .reduce((most, { box }) => Math.max(most, Math.abs(changeOf(box))), MIN_FULL_CHANGE * size);
  }

  /**
   * @param {Box[]} siblings
   * @param {number} x
   * @param {number} longestRun
   */
  #place(siblings, x, longestRun) {
    /** @type {Span[]} */
    const spans = [];
    for (const box of siblings) {
      const width = this.size(box) * this.scale;
      if (!width) continue;
      const last = spans.at(-1);
      if (width >= MIN_BOX_WIDTH) {
        spans.push({ box, x, width });
      } else if (last?.run && last.run.length < longestRun) {
        last.run.push(box);
        last.width += width;
      } else {
        spans.push({ box, x, width, run: [box] });
      }
      x += width;
    }
    return spans;
  }

  /**
   * The span that shows a box, or the run that hides it.
   * @param {Box | null} box
   */
  spanOf(box) {
    for (; box; box = box.parent) {
      const sought = box;
      const span = this.rows[box.row]?.find((it) => it.box === sought || it.run?.includes(sought));
      if (span) return span;
    }
    return this.rows[0][0];
  }
}

/**
 * What the address says of a zoom to a span.
 * @param {Pick<Span, "box" | "run">} span
 */
function zoomTo({ box, run }) {
  const idOf = (/** @type {Box} */ it) => (it.parent ? it.id : "");
  if (!run || run.length === 1 || !box.parent) return { zoom: idOf(box), run: "" };
  const { children } = box.parent;
  const end = children.indexOf(run[run.length - 1]) + 1;
  return { zoom: idOf(box.parent), run: `${children.indexOf(box)}-${end}` };
}
