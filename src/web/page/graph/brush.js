// How one box looks: its colour, its label, and the stripes of missing frames.

/** The colours of the style sheet's present theme. */
class Palette {
  #style = getComputedStyle(document.documentElement);
  /** @type {Map<Frame, string>} */
  #byFrame = new Map();
  /** @type {Map<string, string>} */
  #byName = new Map();

  /** @param {string} name */
  named(name) {
    let colour = this.#byName.get(name);
    if (!colour)
      this.#byName.set(name, (colour = this.#style.getPropertyValue(`--${name}`).trim()));
    return colour;
  }

  /**
   * @param {string} from
   * @param {string} to
   * @param {number} amount From 0 to 1.
   */
  mix(from, to, amount) {
    const channels = [1, 3, 5].map((at) => {
      const [a, b] = [from, to].map((name) => parseInt(this.named(name).slice(at, at + 2), 16));
      return Math.round(a + (b - a) * amount);
    });
    return `rgb(${channels})`;
  }

  /**
   * The kind gives the hue and the name the shade, so a function looks the same everywhere.
   * @param {Frame} frame
   */
  ofFrame(frame) {
    if (frame.kind === "root" || frame.kind === "group") return this.named("root");
    let colour = this.#byFrame.get(frame);
    if (!colour) {
      let hash = 0;
      for (const letter of frame.name) hash = Math.imul(hash ^ letter.charCodeAt(0), 0x9e3779b1);
      colour = this.mix(frame.kind, `${frame.kind}-2`, (hash >>> 0) / 2 ** 32);
      this.#byFrame.set(frame, colour);
    }
    return colour;
  }

  /**
   * The square root keeps small changes visible beside large ones.
   * @param {number} change From -1 to 1.
   */
  ofChange(change) {
    return this.mix("same", change < 0 ? "less" : "more", Math.sqrt(Math.abs(change)));
  }
}

/**
 * A name if it fits. If not, a qualified one loses its template arguments and then its scopes,
 * which its neighbours tend to share; what is still too long loses its end.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} width
 */
function fitLabel(context, name, width) {
  const measure = (/** @type {string} */ text) => context.measureText(text).width;
  if (measure(name) <= width) return name;
  const scopes = scopesOf(name, "");
  while (scopes.length > 1 && measure(scopes.join("::")) > width) scopes.shift();

  const short = scopes.join("::");
  let label = short;
  for (let length = short.length, measured; (measured = measure(label)) > width;) {
    length = Math.min(length - 1, Math.floor((length * width) / measured));
    if (length <= 0) return "";
    label = `${short.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
  }
  return label;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{x: number, y: number, width: number, height: number}} rectangle
 * @param {string} colour
 */
function hatch(context, { x, y, width, height }, colour) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  context.beginPath();
  for (let at = x - height; at < x + width; at += height / 2) {
    context.moveTo(at, y + height);
    context.lineTo(at + height, y);
  }
  context.globalAlpha = 0.18;
  context.lineWidth = 2 * devicePixelRatio;
  context.strokeStyle = colour;
  context.stroke();
  context.restore();
}
