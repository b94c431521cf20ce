// The strip of cost over time, on which a range is chosen.

const AXIS_HEIGHT = 16;
const MIN_TICK_GAP = 80;
const MIN_DRAG = 3; // pixels; less is a click
const KEY_STEPS = 20; // across the strip

class Strip {
  #strip = element("strip");
  /** @type {{x: number, range: Slices | null} | null} */
  #drag = null;
  /** The slice under the pointer; 0 for none. */
  #pointed = 0;

  /**
   * @param {Data} data
   * @param {() => Palette} palette
   * @param {Go} go
   */
  constructor(data, palette, go) {
    this.data = data;
    this.palette = palette;
    this.go = go;
    const strip = this.#strip;
    strip.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      strip.setPointerCapture(event.pointerId);
      this.#drag = { x: event.clientX, range: null };
    });
    strip.addEventListener("pointermove", (event) => this.#pointAt(event.clientX));
    strip.addEventListener("pointerleave", () => ((this.#pointed = 0), this.paint()));
    strip.addEventListener("pointerup", () => this.#drag && this.#choose(this.#drag.range));
    strip.addEventListener("pointercancel", () => this.#choose(data.range));
    strip.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get #count() {
    return sliceCount(this.data.view);
  }

  /** @param {number} x */
  #sliceAt(x) {
    const { left, width } = this.#strip.getBoundingClientRect();
    return clamp(Math.floor(((x - left) / width) * this.#count), 0, this.#count - 1) + 1;
  }

  /** @param {number} x */
  #pointAt(x) {
    const drag = this.#drag;
    this.#pointed = this.#sliceAt(x);
    if (drag && (drag.range || Math.abs(x - drag.x) >= MIN_DRAG)) {
      const ends = [this.#pointed, this.#sliceAt(drag.x)];
      drag.range = { first: Math.min(...ends), end: Math.max(...ends) + 1 };
    }
    this.paint();
  }

  /**
   * @param {Slices | null} range
   * @param {string} [gesture]
   */
  #choose(range, gesture) {
    this.#drag = null;
    this.go({ time: range ? this.data.seconds(range).join(",") : "" }, gesture);
  }

  /**
   * The arrows move the range, or with Shift its end. With Ctrl a step is one slice.
   * @param {KeyboardEvent} event
   */
  #onKey(event) {
    const sign = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!sign || event.metaKey || event.altKey) return;
    event.preventDefault();
    const limit = this.#count + 1;
    const step = event.ctrlKey ? 1 : Math.ceil(this.#count / KEY_STEPS);
    const start = sign > 0 ? 1 : limit - step;
    if (!this.data.range) return this.#choose({ first: start, end: start + step }, "strip");
    const { first, end } = this.data.range;
    const move = clamp(sign * step, event.shiftKey ? first + 1 - end : 1 - first, limit - end);
    this.#choose({ first: event.shiftKey ? first : first + move, end: end + move }, "strip");
  }

  /** Shows or hides the strip, which changes the room for the graph. */
  describe() {
    const { view, profiles, range } = this.data;
    element("time").hidden = !view.width || !view.cellCount;
    const { weight } = profiles[0].overTime;
    const untimed = weight[0] / weight.reduce((sum, part) => sum + part);
    const notes = [
      view.coarse && `Time is kept in steps of ${formatTime(view.width)}, to keep this file small.`,
      untimed && `${formatShare(untimed)} has no time, and is in no range.`,
    ];
    element("time-note").textContent = notes.filter(Boolean).join(" ");
    const chosen = range ? `${this.data.seconds(range).join(" to ")} seconds` : "all";
    having(this.#strip, { "aria-valuetext": chosen, "aria-valuenow": `${range?.first ?? 0}` });
  }

  paint() {
    if (element("time").hidden) return;
    const { overTime } = this.data.profiles[0];
    const palette = this.palette();
    const context = prepareCanvas(element("strip-canvas"), this.#strip);
    const floor = context.canvas.height - AXIS_HEIGHT * devicePixelRatio;
    const left = (/** @type {number} */ slice) =>
      Math.round(((slice - 1) / this.#count) * context.canvas.width);
    const scale = floor / Math.max(...overTime.weight.subarray(1));
    const range = this.#drag?.range ?? this.data.range;

    if (range) {
      Object.assign(context, { globalAlpha: 0.12, fillStyle: palette.named("accent") });
      context.fillRect(left(range.first), 0, left(range.end) - left(range.first), floor);
    }
    for (let slice = 1; slice <= this.#count; slice++) {
      const weight = overTime.weight[slice];
      const layers = { waiting: weight, strip: weight - overTime.waiting[slice] };
      context.globalAlpha = 1;
      const inRange = !range || (slice >= range.first && slice < range.end);
      for (const [colour, amount] of Object.entries(layers)) {
        const height = Math.ceil(amount * scale);
        context.fillStyle = palette.named(inRange ? colour : "rule");
        context.fillRect(left(slice), floor - height, left(slice + 1) - left(slice), height);
      }
    }
    context.fillStyle = palette.named("accent");
    for (const x of range ? [left(range.first), left(range.end) - devicePixelRatio] : [])
      context.fillRect(x, 0, devicePixelRatio, floor);
    if (this.#pointed) context.fillRect(left(this.#pointed), 0, devicePixelRatio, floor);
    this.#paintAxis(context, floor, palette);
    this.#showTimes();
  }

  /** Tells the times and the cost of what is being dragged over, or pointed at. */
  #showTimes() {
    const { data } = this;
    const label = element("strip-times");
    label.hidden = !this.#pointed;
    if (label.hidden) return;
    const range = this.#drag?.range ?? { first: this.#pointed, end: this.#pointed + 1 };
    const weights = data.profiles[0].overTime.weight.subarray(range.first, range.end);
    const cost = formatWeight(weights.reduce((sum, it) => sum + it, 0), data.view.unit);
    label.textContent = `${data.seconds(range).join(" – ")} s · ${cost}`;
    const { clientWidth } = this.#strip;
    const x = (this.#pointed / this.#count) * clientWidth + 8;
    const left = x + label.offsetWidth < clientWidth ? x : x - label.offsetWidth - 20;
    label.style.left = `${Math.max(left, 0)}px`;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} floor
   * @param {Palette} palette
   */
  #paintAxis(context, floor, palette) {
    const { start, width } = this.data.view;
    const length = width * this.#count;
    const least = (length * MIN_TICK_GAP) / this.#strip.clientWidth;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const unit = devicePixelRatio;
    context.font = `${10.5 * unit}px system-ui, sans-serif`;
    for (let time = Math.ceil(start / step) * step; time < start + length; time += step) {
      const x = Math.round(((time - start) / length) * context.canvas.width);
      const label = `${Math.round(time) / 1e9} s`;
      if (x + 4 * unit + context.measureText(label).width > context.canvas.width) break;
      context.fillStyle = palette.named("muted");
      context.fillRect(x, floor, unit, 4 * unit);
      context.fillText(label, x + 4 * unit, floor + 9 * unit);
    }
  }
}
