// The views that lie behind the present one. Each is an entry of the browser's history, but a
// browser keeps only about 50. So an entry also holds the addresses before it, and Back goes on
// through those.

/**
 * @typedef {object} Entry
 * @property {number} depth How many steps led to it.
 * @property {number} floor The depth of the oldest entry that the browser is sure to have.
 * @property {string[]} behind Fragments, the latest last.
 */

const MOST_STEPS_BACK = 500;
// The fewest that a browser keeps. history.length does not tell: Firefox trims it only later.
const BROWSER_ENTRIES = 50;
// Browsers refuse a page that changes its address 200 times in ten seconds, as a held key would.
const BURST = { writes: 50, within: 10_000, delay: 200 };

class Trail {
  /** @type {Entry} */
  #entry = { depth: 0, floor: 0, behind: [] };
  #fragment = "";
  #gesture = "";
  /** @type {number[]} When the last were. */
  #writes = [];
  #timer = 0;

  /** @param {() => void} follow Shows the view that the address names. */
  constructor(follow) {
    this.follow = follow;
    this.#read();
    addEventListener("popstate", () => (this.#read(), follow()));
  }

  get canGoBack() {
    return this.#entry.behind.length > 0;
  }

  #read() {
    /** @type {Entry} An address that was typed or followed has none. */
    const entry = history.state?.behind ? history.state : { depth: 0, floor: 0, behind: [] };
    this.#entry = { ...entry, floor: clamp(this.#entry.floor, entry.floor, entry.depth) };
    this.#fragment = location.hash.slice(1);
    this.#gesture = "";
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** @param {"pushState" | "replaceState"} how */
  #write(how) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#writes = [...this.#writes.slice(1 - BURST.writes), performance.now()];
    history[how](this.#entry, "", new URL(`#${this.#fragment}`, location.href));
  }

  /**
   * Changes the present view's address.
   * @param {string} fragment
   */
  amend(fragment) {
    if (fragment === this.#fragment) return;
    this.#fragment = fragment;
    const oldest = this.#writes.at(-BURST.writes) ?? -Infinity;
    if (performance.now() - oldest > BURST.within) this.#write("replaceState");
    else this.#timer ||= setTimeout(() => this.#write("replaceState"), BURST.delay);
  }

  /**
   * @param {string} fragment
   * @param {string} gesture Steps in a row that give the same one, such as typing, count as one.
   */
  step(fragment, gesture) {
    if (fragment === this.#fragment) return;
    if (gesture && gesture === this.#gesture) return this.amend(fragment);
    if (this.#timer) this.#write("replaceState");
    const { depth, floor, behind } = this.#entry;
    const kept = [...behind, this.#fragment].slice(-MOST_STEPS_BACK);
    const oldest = Math.max(floor, depth + 2 - BROWSER_ENTRIES);
    this.#entry = { depth: depth + 1, floor: oldest, behind: kept };
    this.#fragment = fragment;
    this.#gesture = gesture;
    this.#write("pushState");
  }

  endGesture() {
    this.#gesture = "";
  }

  back() {
    const { depth, floor, behind } = this.#entry;
    if (!behind.length) return;
    if (depth > floor) return history.back();
    this.#entry = { depth, floor, behind: behind.slice(0, -1) };
    this.#gesture = "";
    this.amend(behind[behind.length - 1]);
    this.follow();
  }

  get state() {
    return parseAddress(this.#fragment);
  }
}
