// Scrolls and paints a layout. Callers are below their callees in both views: the top-down one
// rises from its root, and the bottom-up one hangs from it. Only the rows in sight are painted.

const ROW_HEIGHT = 19;
const MIN_LABEL_WIDTH = 28;
const MIN_RUN_LABEL_WIDTH = 64;
const LABEL_PADDING = 4;
const ROWS_AHEAD = 200; // laid out beyond those in sight, so that there is something to scroll to

class Chart {
  /** @type {HTMLCanvasElement} */
  #canvas = element("canvas");
  #context = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #scroller = element("scroller");
  #rowLimit = 0;

  palette = new Palette();
  /** @type {Box | null} */
  selected = null;
  /** @type {Search | null} */
  search = null;

  /** @param {Layout} layout */
  constructor(layout) {
    this.layout = layout;
  }

  get rises() {
    return !this.layout.focus.tree.bottomUp;
  }

  /** How far the view is from the root's edge. A reversed column scrolls to negative offsets. */
  get #scroll() {
    return Math.abs(this.#scroller.scrollTop);
  }

  get width() {
    return this.#scroller.clientWidth;
  }

  get showsRoot() {
    return this.#scroll < 1;
  }

  /** How many whole rows there is room for. */
  get room() {
    return Math.floor(this.#scroller.clientHeight / ROW_HEIGHT);
  }

  get #rowsInSight() {
    const first = Math.floor(this.#scroll / ROW_HEIGHT);
    return { first, end: first + Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 1 };
  }

  /** Needed after a change of layout, selection or window size. */
  arrange() {
    const { layout } = this;
    this.#scroller.classList.toggle("rising", this.rises);
    const selectedRow = this.selected?.row ?? 0;
    this.#rowLimit = Math.max(layout.focus.row, selectedRow, this.#rowsInSight.end) + ROWS_AHEAD;
    layout.arrange(this.width, this.#rowLimit);
    element("extent").style.height = `${layout.rows.length * ROW_HEIGHT}px`;
  }

  /** Lays out more rows if scrolling has come near the last one. */
  extend() {
    const cut = this.layout.rows.length === this.#rowLimit;
    if (cut && this.#rowsInSight.end + ROWS_AHEAD / 2 > this.#rowLimit) this.arrange();
  }

  /**
   * Scrolls no more than it takes to show a row, some before it and, where there is room, some
   * beyond it.
   * @param {number} row
   * @param {number} rowsBeyond
   */
  reveal(row, rowsBeyond) {
    const least = (row + rowsBeyond + 1) * ROW_HEIGHT - this.#scroller.clientHeight;
    const most = Math.max(row - Math.floor(this.room / 3), 0) * ROW_HEIGHT;
    const scroll = Math.min(Math.max(this.#scroll, least), most);
    this.#scroller.scrollTop = this.rises ? -scroll : scroll;
  }

  /** @param {number} row */
  #top(row) {
    const offset = row * ROW_HEIGHT - this.#scroll;
    return this.rises ? this.#scroller.clientHeight - ROW_HEIGHT - offset : offset;
  }

  /**
   * The span at a point of the window.
   * @param {{clientX: number, clientY: number}} point
   */
  spanAt({ clientX, clientY }) {
    const { left, top, bottom } = this.#scroller.getBoundingClientRect();
    const offset = this.#scroll + (this.rises ? bottom - clientY : clientY - top);
    const x = clientX - left;
    const row = this.layout.rows[Math.floor(offset / ROW_HEIGHT)];
    return row?.find((span) => x >= span.x && x < span.x + span.width);
  }

  paint() {
    const { layout, selected } = this;
    const context = prepareCanvas(this.#canvas, this.#scroller);
    const { first, end } = this.#rowsInSight;
    layout.rows.slice(first, end).forEach((spans, i) => {
      const top = this.#top(first + i);
      for (const span of spans) this.#paintSpan(span, top);
      // These go last, as one may be narrower than the pixel that it shares with a neighbour.
      for (const span of spans) this.#paintHiddenMatches(span, top);
    });
    if (selected) {
      const top = this.#top(selected.row);
      const { x, y, width, height } = this.#pixels(layout.spanOf(selected), top);
      const line = Math.round(2 * devicePixelRatio);
      Object.assign(context, { globalAlpha: 1, lineWidth: line });
      context.strokeStyle = this.palette.named("text");
      context.strokeRect(x + line / 2, y + line / 2, Math.max(width - line, 1), height - line);
    }
  }

  /**
   * A span's rectangle in device pixels, less the gap to its neighbours.
   * @param {{x: number, width: number}} span
   * @param {number} top
   */
  #pixels(span, top) {
    const snap = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
    const x = Math.min(snap(span.x), this.#canvas.width - 1);
    const y = snap(top);
    const gap = Math.max(Math.floor(devicePixelRatio), 1);
    const width = snap(span.x + span.width) - x - (span.width > 3 ? gap : 0);
    return { x, y, width: Math.max(width, 1), height: snap(top + ROW_HEIGHT) - y - gap };
  }

  /**
   * Of a run, only as much turns violet as leads to a match.
   * @param {Span} span
   * @param {number} top
   */
  #paintHiddenMatches({ run, x, width: room }, top) {
    const { search, layout } = this;
    if (!search || !run) return;
    let [before, size] = [0, 0];
    for (const box of run) {
      size += search.sizeBeyond(box, layout.blend);
      if (!size) before += layout.size(box);
    }
    if (!size) return;
    const width = size * layout.scale;
    const mark = this.#pixels({ x: x + Math.min(before * layout.scale, room - width), width }, top);
    Object.assign(this.#context, { globalAlpha: 1, fillStyle: this.palette.named("match") });
    this.#context.fillRect(mark.x, mark.y, mark.width, mark.height);
  }

  /** @param {Span} span */
  #colour({ box, run }) {
    const { frames, compares } = box.tree.data;
    if (run && run.length > 1) return this.palette.named("run");
    if (!compares) return this.palette.ofFrame(frames[box.frame]);
    return this.palette.ofChange(clamp(changeOf(box) / this.layout.fullChange, -1, 1));
  }

  /**
   * @param {Span} span
   * @param {number} top
   */
  #paintSpan(span, top) {
    const { box, run } = span;
    const { frames, compares } = box.tree.data;
    const frame = frames[box.frame];
    const context = this.#context;
    if (span.width < MIN_BOX_WIDTH / 4) return;

    const matches = !run && this.search?.chosen[box.frame];
    const fades = !matches && (this.search || run || box.row < this.layout.zoomed[0].row);
    context.globalAlpha = fades ? 0.45 : 1;
    const rectangle = this.#pixels(span, top);
    const { x, y, width, height } = rectangle;
    const [{ weight, waiting }] = box.parts;
    const running = matches || run || compares ? width : Math.round(width * (1 - waiting / weight));
    context.fillStyle = matches ? this.palette.named("match") : this.#colour(span);
    context.fillRect(x, y, running, height);
    if (running < width) {
      context.fillStyle = this.palette.named("waiting");
      context.fillRect(x + running, y, width - running, height);
    }

    if (STAND_INS.has(frame.kind) && !run) hatch(context, rectangle, this.palette.named("label"));
    if (span.width >= (run ? MIN_RUN_LABEL_WIDTH : MIN_LABEL_WIDTH)) {
      const padding = LABEL_PADDING * devicePixelRatio;
      context.globalAlpha = fades ? 0.8 : 1;
      context.fillStyle = this.palette.named(fades ? "text" : "label");
      const label = fitLabel(context, run ? nameRun(run) : frame.name, width - 1.5 * padding);
      const indent = run ? (width - context.measureText(label).width) / 2 : padding;
      context.fillText(label, x + indent, Math.round(y + height / 2 + devicePixelRatio / 2));
    }
  }
}
