// What the page shows, as the fragment of its address. The browser's history is the only one.

/** A view of the page. All is text, as in the address, and what is empty has its default. */
const BLANK_STATE = {
  event: "",
  /** @type {string[]} Rows of the facets, by their ids. */
  only: [],
  time: "", // "FROM,TO" in seconds
  direction: "",
  widths: "",
  zoom: "", // a box's id
  run: "", // "FROM-TO": those of the zoomed box's children that fill the width
  search: "",
  panel: "",
  sort: "",
  function: "", // a frame's id
};

/** @typedef {typeof BLANK_STATE} State */

/** @returns {State} */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const entries = Object.keys(BLANK_STATE).map((key) => [key, fields.get(key) ?? ""]);
  return { ...Object.fromEntries(entries), only: fields.getAll("only") };
}

/** How many of this page's views lie behind the present one. */
function addressDepth() {
  return Number(history.state) || 0;
}

/**
 * @param {State} state
 * @param {boolean} replaces Whether Back skips the view that is left.
 */
function writeAddress(state, replaces) {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(state))
    for (const text of [value].flat()) if (text) fields.append(key, text);
  // These three need no escape in a fragment, and are easier to read as they are.
  const fragment = `${fields}`.replace(/%(2C|2F|3A)/g, decodeURIComponent);
  if (fragment === location.hash.slice(1)) return;
  const address = new URL(`#${fragment}`, location.href);
  if (replaces) history.replaceState(addressDepth(), "", address);
  else history.pushState(addressDepth() + 1, "", address);
}
