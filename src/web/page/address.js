// What the page shows, as the fragment of its address.

/** A view of the page. All is text, as in the address, and what is empty has its default. */
const BLANK_STATE = {
  event: "",
  /** @type {string[]} Rows of the facets, by their ids. */
  only: [],
  time: "", // "FROM,TO" in seconds
  during: "", // the id of a name of spans
  slower: "", // the percentile that they must be slower than
  direction: "",
  widths: "",
  zoom: "", // a box's id
  run: "", // "FROM-TO": those of the zoomed box's children that fill the width
  selected: "", // a box's id
  search: "",
  panel: "",
  sort: "",
  rank: "", // which changes come first in a comparison
  function: "", // a frame's id
};

/** @typedef {typeof BLANK_STATE} State */

/** @type {Partial<State>} */
const NO_FILTERS = { only: [], time: "", during: "", slower: "" };

/**
 * @param {string} fragment
 * @returns {State}
 */
function parseAddress(fragment) {
  const fields = new URLSearchParams(fragment);
  const entries = Object.keys(BLANK_STATE).map((key) => [key, fields.get(key) ?? ""]);
  return { ...Object.fromEntries(entries), only: fields.getAll("only") };
}

/** @param {State} state */
function formatAddress(state) {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(state))
    for (const text of [value].flat()) if (text) fields.append(key, text);
  // These three need no escape in a fragment, and are easier to read as they are.
  return `${fields}`.replace(/%(2C|2F|3A)/g, decodeURIComponent);
}
