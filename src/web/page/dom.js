// Making and finding elements. Names come from a recording, so they enter the document only as text
// nodes and attribute values. The page's scripts are joined into one module, and this is the first.

/** @typedef {Node | string | false | null | undefined} Child What is false is left out. */

/**
 * The page's element with this id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 */
function element(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/**
 * @param {string} kind A tag, and its classes after dots.
 * @param {...Child} children
 */
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * @param {HTMLElement} made
 * @param {Record<string, string | boolean>} attributes
 */
function having(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  return made;
}

/**
 * @param {string} style Its class, if any.
 * @param {string} key Tells it from the others of its container, for `refill`.
 * @param {() => void} action
 * @param {...Child} children
 */
function makeButton(style, key, action, ...children) {
  const button = having(make(style ? `button.${style}` : "button", ...children), { "data-key": key });
  button.addEventListener("click", action);
  return button;
}

/**
 * Replaces a container's children. The keyboard's focus goes to the control that has the key of the
 * one that had it, or else to the first.
 * @param {HTMLElement} container
 * @param {...Child} children
 */
function refill(container, ...children) {
  const hadFocus = container.contains(document.activeElement);
  const key = document.activeElement?.getAttribute("data-key");
  container.replaceChildren(...children.flatMap((child) => child || []));
  if (!hadFocus) return;
  const controls = [...container.querySelectorAll("[data-key]")];
  const heir = controls.find((control) => control.getAttribute("data-key") === key) ?? controls[0];
  /** @type {HTMLElement} */ (heir ?? element("scroller")).focus({ preventScroll: true });
}

/**
 * Draws a bar of this share of its width behind an element.
 * @param {HTMLElement} made
 * @param {number} share
 */
function withBar(made, share) {
  made.style.setProperty("--bar", `${100 * share}%`);
  return made;
}

/**
 * Gives a canvas this size in CSS pixels, and clears it. It is painted in device pixels, so that
 * edges are sharp at any pixel ratio.
 * @param {HTMLCanvasElement} canvas
 * @param {{clientWidth: number, clientHeight: number}} size
 */
function prepareCanvas(canvas, { clientWidth, clientHeight }) {
  canvas.width = Math.round(clientWidth * devicePixelRatio);
  canvas.height = Math.round(clientHeight * devicePixelRatio);
  canvas.style.width = `${canvas.width / devicePixelRatio}px`;
  canvas.style.height = `${canvas.height / devicePixelRatio}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.font = `${11.5 * devicePixelRatio}px system-ui, sans-serif`;
  context.textBaseline = "middle";
  return context;
}

/**
 * Through the copy event, since a page that is served without TLS has no `navigator.clipboard`.
 * @param {string} text
 */
function copyText(text) {
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const toast = element("toast");
  toast.textContent = document.execCommand("copy") ? "Name copied" : "The browser did not copy";
  document.removeEventListener("copy", supply);
  toast.animate({ opacity: [1, 1, 1, 0] }, 1600);
}
