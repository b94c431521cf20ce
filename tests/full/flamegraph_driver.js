// Uses a flame graph page as a person would: it sends events, and reads text and pixels. It is
// appended to the page together with flamegraph_scenarios.js, and sees none of the page's code.

const ROW_HEIGHT = 19;

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @param {string} selector */
const textOf = (selector) => find(selector).innerText.replace(/\s+/g, " ").trim();

/** @type {string[]} */
const failures = [];
addEventListener("error", ({ message }) => failures.push(message));

/**
 * @param {unknown} actual
 * @param {unknown} expected
 */
function expect(actual, expected) {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  if (a !== b) failures.push(`${a} is not ${b}`);
}

/**
 * @param {number} row Counted from the root's.
 * @param {number} percent Of the width.
 */
function pointAt(row, percent) {
  const { left, top, bottom } = find("#scroller").getBoundingClientRect();
  const offset = (row + 0.2) * ROW_HEIGHT;
  const rises = find("[data-direction=top-down]").ariaPressed === "true";
  return {
    clientX: left + (find("#scroller").clientWidth * percent) / 100,
    clientY: rises ? bottom - offset : top + offset,
  };
}

/** @param {string} type */
const mouse = (type) => (/** @type {number} */ row, /** @type {number} */ percent) => {
  const point = pointAt(row, percent);
  const target = document.elementFromPoint(point.clientX, point.clientY);
  target?.dispatchEvent(new MouseEvent(type, { ...point, bubbles: true }));
};
const hover = mouse("mousemove");
const click = mouse("click");

/** @param {...string} keys */
function press(...keys) {
  for (const key of keys)
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

/**
 * Gives what the page says of the matches.
 * @param {string} query
 */
function search(query) {
  const field = /** @type {HTMLInputElement} */ (find("#search"));
  field.value = query;
  field.dispatchEvent(new Event("input"));
  return textOf("#matched");
}

/** The name on the card of details, if that is shown. */
const described = () => (find("#details").hidden ? "" : find("#details h2").textContent);

/**
 * The card for a place, as one line.
 * @param {number} row
 * @param {number} percent
 */
function detailsAt(row, percent) {
  hover(row, percent);
  return textOf("#details");
}

/**
 * Sweeps the pointer along a row, and gives its boxes as "NAME WIDTH, ...", with widths in percent.
 * @param {number} row
 */
function boxesIn(row) {
  /** @type {{name: string | null, heading: Element, width: number}[]} */
  const boxes = [];
  for (let percent = 0.5; percent < 100; percent++) {
    hover(row, percent);
    const heading = find("#details h2"); // made anew for each box
    if (!described()) continue;
    if (boxes.at(-1)?.heading !== heading) boxes.push({ name: described(), heading, width: 0 });
    boxes[boxes.length - 1].width++;
  }
  return boxes.map(({ name, width }) => `${name} ${width}`).join(", ");
}

/**
 * The first of the style sheet's colours that is nearest to the one painted at a place.
 * @param {number} row
 * @param {number} percent
 * @param {string[]} names
 */
function colourAt(row, percent, names) {
  const canvas = /** @type {HTMLCanvasElement} */ (find("#canvas"));
  const { left, top } = canvas.getBoundingClientRect();
  const { clientX, clientY } = pointAt(row, percent);
  const [x, y] = [clientX - left, clientY - top].map((length) => length * devicePixelRatio);
  const pixel = canvas.getContext("2d")?.getImageData(x, y, 1, 1).data;
  if (!pixel?.[3]) return "nothing";
  const distances = names.map((name) => {
    const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
    return Math.hypot(...[0, 1, 2].map((i) => pixel[i] - parseInt(hex.substr(1 + 2 * i, 2), 16)));
  });
  return names[distances.indexOf(Math.min(...distances))].replace("-2", "");
}

/**
 * Replaces the document by the verdict, for --dump-dom to print.
 * @param {() => void} scenario
 */
function run(scenario) {
  try {
    scenario();
  } catch (error) {
    failures.push(`${/** @type {Error} */ (error).stack}`);
  }
  const verdict = failures.length ? `failed:\n${failures.join("\n")}` : "verdict: passed";
  document.head.replaceChildren();
  document.body.replaceChildren(verdict);
}
