// Lays boxes out and paints them. Callers are below their callees in both views: the top-down one
// rises from its root, and the bottom-up one hangs from it. Only the rows in sight are painted, and
// siblings too narrow to see become one sliver, so neither depth nor size slows a redraw.

/**
 * @typedef {object} Span A box's place in its row, in CSS pixels.
 * @property {Box} box
 * @property {number} x
 * @property {number} width
 * @property {Box[]} [narrow] Makes it a sliver for these boxes, of which `box` is the widest.
 *
 * @typedef {object} Search
 * @property {Uint8Array} chosen A flag for each frame.
 * @property {(box: Box) => boolean} leadsTo
 */

const ROW_HEIGHT = 19;
const MIN_BOX_WIDTH = 1;
const MIN_LABEL_WIDTH = 28;
const LABEL_PADDING = 4;
const ROWS_AHEAD = 200; // laid out beyond those in sight, so that there is something to scroll to
const MIN_FULL_CHANGE = 0.01; // of the zoomed width: noise is not to look like a change

/**
 * The page's element with this id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 */
function element(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/** @param {Box} box */
function changeInShare(box) {
  const [before, after] = box.shares;
  return after - before;
}

class Chart {
  /** @type {HTMLCanvasElement} */
  #canvas = element("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #scroller = element("scroller");
  #rowLimit = 0;

  palette = new Palette();
  /** @type {Span[][]} By row, from left to right. */
  rows = [];
  /** How much each profile's share counts towards a width. */
  blend = [1];
  /** In a comparison, the change in share that gets the strongest colour. */
  fullChange = 0;
  /** @type {Box | null} */
  selected = null;
  /** @type {Search | null} */
  search = null;

  /** @param {Box} focus The box that fills the width. */
  constructor(focus) {
    this.focus = focus;
  }

  get rises() {
    return !this.focus.tree.bottomUp;
  }

  /** How far the view is from the root's edge. A reversed column scrolls to negative offsets. */
  get #scroll() {
    return Math.abs(this.#scroller.scrollTop);
  }

  get #rowsInSight() {
    const first = Math.floor(this.#scroll / ROW_HEIGHT);
    return { first, end: first + Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 1 };
  }

  /** @param {Box} box */
  size(box) {
    return box.shares.reduce((sum, share, side) => sum + share * this.blend[side], 0);
  }

  /** Needed after a change of focus, blend or window size. */
  layOut() {
    const scroller = this.#scroller;
    scroller.classList.toggle("rising", this.rises);
    const selectedRow = this.selected?.row ?? 0;
    this.#rowLimit = Math.max(this.focus.row, selectedRow, this.#rowsInSight.end) + ROWS_AHEAD;

    const width = scroller.clientWidth;
    const scale = width / this.size(this.focus);
    this.rows = [];
    for (let /** @type {Box | null} */ box = this.focus; box; box = box.parent)
      this.rows.push([{ box, x: 0, width }]);
    this.rows.reverse();
    while (this.rows.length < this.#rowLimit) {
      const parents = this.rows[this.rows.length - 1].filter((span) => !span.narrow);
      const row = parents.flatMap((span) => this.#layOutChildren(span, scale));
      if (!row.length) break;
      this.rows.push(row);
    }
    const rowCount = Math.max(this.rows.length, selectedRow + 1); // a sliver may hide the selection
    element("extent").style.height = `${rowCount * ROW_HEIGHT}px`;

    if (this.focus.tree.data.compares) {
      this.fullChange = this.rows
        .slice(this.focus.row)
        .flat()
        .reduce(
          (most, { box }) => Math.max(most, Math.abs(changeInShare(box))),
          MIN_FULL_CHANGE * this.size(this.focus),
        );
    }
  }

  /**
   * @param {Span} parent
   * @param {number} scale Pixels for a size of 1.
   */
  #layOutChildren(parent, scale) {
    /** @type {Span[]} */
    const spans = [];
    let x = parent.x;
    for (const box of parent.box.children) {
      const width = this.size(box) * scale;
      if (!width) continue;
      const last = spans.at(-1);
      if (width >= MIN_BOX_WIDTH) {
        spans.push({ box, x, width });
      } else if (last?.narrow) {
        last.narrow.push(box);
        last.width += width;
        if (this.size(box) > this.size(last.box)) last.box = box;
      } else {
        spans.push({ box, x, width, narrow: [box] });
      }
      x += width;
    }
    return spans;
  }

  /** Lays out more rows if scrolling has come near the last one. */
  extend() {
    const cut = this.rows.length === this.#rowLimit;
    if (cut && this.#rowsInSight.end + ROWS_AHEAD / 2 > this.#rowLimit) this.layOut();
  }

  /**
   * Scrolls no more than it takes to show a row and, where there is room, some rows beyond it.
   * @param {number} row
   * @param {number} rowsBeyond
   */
  reveal(row, rowsBeyond) {
    const least = (row + rowsBeyond + 1) * ROW_HEIGHT - this.#scroller.clientHeight;
    const scroll = Math.min(Math.max(this.#scroll, least), Math.max(row - 2, 0) * ROW_HEIGHT);
    this.#scroller.scrollTop = this.rises ? -scroll : scroll;
  }

  /** @param {number} row */
  #top(row) {
    const offset = row * ROW_HEIGHT - this.#scroll;
    return this.rises ? this.#scroller.clientHeight - ROW_HEIGHT - offset : offset;
  }

  /**
   * The box at a point of the window.
   * @param {{clientX: number, clientY: number}} point
   */
  boxAt({ clientX, clientY }) {
    const { left, top, bottom } = this.#scroller.getBoundingClientRect();
    const offset = this.#scroll + (this.rises ? bottom - clientY : clientY - top);
    const x = clientX - left;
    const row = this.rows[Math.floor(offset / ROW_HEIGHT)];
    return row?.find((span) => x >= span.x && x < span.x + span.width)?.box ?? null;
  }

  /**
   * The span that shows a box, or the sliver that hides it.
   * @param {Box | null} box
   */
  #spanOf(box) {
    for (; box; box = box.parent) {
      const sought = box;
      const span = this.rows[box.row]?.find(
        (it) => it.box === sought || it.narrow?.includes(sought),
      );
      if (span) return span;
    }
    return this.rows[0][0];
  }

  /**
   * Where in the window a box is.
   * @param {Box} box
   */
  bounds(box) {
    const { x, width } = this.#spanOf(box);
    const { left, top } = this.#scroller.getBoundingClientRect();
    return new DOMRect(left + x, top + this.#top(box.row), width, ROW_HEIGHT);
  }

  /**
   * Whether a span is a match, or a sliver that hides one.
   * @param {Span} span
   */
  matches({ box, narrow }) {
    if (!this.search) return false;
    if (!narrow) return this.search.chosen[box.frame] === 1;
    return narrow.some(this.search.leadsTo);
  }

  /** Paints in device pixels, so that edges are sharp at any pixel ratio. */
  paint() {
    const { clientWidth, clientHeight } = this.#scroller;
    const canvas = this.#canvas;
    canvas.width = Math.round(clientWidth * devicePixelRatio); // which also clears it
    canvas.height = Math.round(clientHeight * devicePixelRatio);
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    canvas.style.height = `${canvas.height / devicePixelRatio}px`;
    this.#context.font = `${11.5 * devicePixelRatio}px system-ui, sans-serif`;
    this.#context.textBaseline = "middle";

    const { first, end } = this.#rowsInSight;
    this.rows.slice(first, end).forEach((spans, i) => {
      const top = this.#top(first + i);
      // Matches go last, as one may be narrower than the pixel that it shares with a neighbour.
      const matches = new Set(spans.filter((span) => this.matches(span)));
      for (const span of spans) if (!matches.has(span)) this.#paintSpan(span, top, false);
      for (const span of matches) this.#paintSpan(span, top, true);
    });
    if (this.selected) {
      const { x, y, width, height } = this.#pixels(
        this.#spanOf(this.selected),
        this.#top(this.selected.row),
      );
      const line = Math.round(2 * devicePixelRatio);
      Object.assign(this.#context, { globalAlpha: 1, lineWidth: line });
      this.#context.strokeStyle = this.palette.named("text");
      this.#context.strokeRect(x + line / 2, y + line / 2, width - line, height - line);
    }
  }

  /**
   * A span's rectangle in device pixels, less the gap to its neighbours.
   * @param {Span} span
   * @param {number} top
   */
  #pixels(span, top) {
    const snap = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
    const x = snap(span.x);
    const y = snap(top);
    const gap = Math.max(Math.floor(devicePixelRatio), 1);
    const width = snap(span.x + span.width) - x - (span.width > 3 ? gap : 0);
    return { x, y, width: Math.max(width, 1), height: snap(top + ROW_HEIGHT) - y - gap };
  }

  /**
   * @param {Span} span
   * @param {number} top
   * @param {boolean} matches
   */
  #paintSpan(span, top, matches) {
    const { box, narrow } = span;
    const { frames, compares } = box.tree.data;
    const frame = frames[box.frame];
    const context = this.#context;
    if (span.width < MIN_BOX_WIDTH / 4 && !matches) return;

    const fades = !matches && (this.search || narrow || box.row < this.focus.row);
    context.globalAlpha = fades ? 0.45 : 1;
    if (matches) context.fillStyle = this.palette.named("match");
    else if (!compares) context.fillStyle = this.palette.ofFrame(frame);
    else
      context.fillStyle = this.palette.ofChange(clamp(changeInShare(box) / this.fullChange, -1, 1));
    const rectangle = this.#pixels(span, top);
    const { x, y, width, height } = rectangle;
    context.fillRect(x, y, width, height);
    if (narrow) return;

    if (frame.kind === "truncated") hatch(context, rectangle, this.palette.named("label"));
    if (span.width >= MIN_LABEL_WIDTH) {
      const padding = LABEL_PADDING * devicePixelRatio;
      context.globalAlpha = fades ? 0.8 : 1;
      context.fillStyle = this.palette.named(fades ? "text" : "label");
      const label = fitLabel(context, frame.name, width - 1.5 * padding);
      context.fillText(label, x + padding, Math.round(y + height / 2 + devicePixelRatio / 2));
    }
  }
}

/**
 * @param {number} value
 * @param {number} low Wins over `high`.
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
