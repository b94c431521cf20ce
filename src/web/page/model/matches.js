// The boxes that a search matches, the widest first. They may be millions, so they are found only
// as far as they are asked for.

/**
 * @typedef {object} Lead A box on the way to matches, or else a match.
 * @property {number} size No match that it leads to is wider.
 * @property {number} row
 * @property {Box} [box]
 * @property {string} [id] Of the match.
 */

const LEADS_AT_ONCE = 10_000; // enough to count the matches of a narrow search, within a frame or two
const ABSENT_SIDE = 1e-12; // puts the boxes that the widths leave out after the others

/** A binary heap, which gives the widest lead and, of equals, the one nearest to its matches. */
class Leads {
  /** @type {Lead[]} */
  list = [];

  /**
   * @param {Lead} a
   * @param {Lead} b
   */
  static #precedes(a, b) {
    return (a.size - b.size || +!a.box - +!b.box || (a.box ? a.row - b.row : b.row - a.row)) > 0;
  }

  /** @param {Lead} lead */
  add(lead) {
    const { list } = this;
    let at = list.length;
    for (let up; at && Leads.#precedes(lead, list[(up = (at - 1) >> 1)]); at = up)
      list[at] = list[up];
    list[at] = lead;
  }

  take() {
    const { list } = this;
    const [first, last] = [list[0], list.pop()];
    if (!last || !list.length) return last;
    let at = 0;
    for (let down; (down = 2 * at + 1) < list.length; at = down) {
      if (list[down + 1] && Leads.#precedes(list[down + 1], list[down])) down++;
      if (!Leads.#precedes(list[down], last)) break;
      list[at] = list[down];
    }
    list[at] = last;
    return first;
  }
}

class Matches {
  #leads = new Leads();
  /** @type {string[]} Of the boxes that have been found. */
  ids = [];
  /** The one that was last given; negative for none. */
  place = -1;

  /**
   * @param {Search} search
   * @param {number[]} blend As in a layout.
   */
  constructor(search, blend) {
    this.search = search;
    this.blend = blend.map((part) => part || ABSENT_SIDE);
    this.#lead(search.tree.root);
  }

  get hasMore() {
    return this.#leads.list.length > 0;
  }

  /**
   * The next or the previous, which wraps round those that have been found.
   * @param {1 | -1} step
   */
  step(step) {
    const { ids } = this;
    const wanted = Math.max(this.place + step, 0);
    while (wanted >= ids.length && this.hasMore) this.#findMore();
    if (!ids.length) return null;
    this.place = this.place < 0 && step < 0 ? ids.length - 1 : this.place + step;
    this.place = (this.place + ids.length) % ids.length;
    return this.search.tree.find(ids[this.place]);
  }

  /** @param {Box} box */
  #lead(box) {
    const size = this.search.sizeBeyond(box, this.blend);
    if (size) this.#leads.add({ size, row: box.row, box });
  }

  #findMore() {
    for (let left = LEADS_AT_ONCE, lead; left > 0 && (lead = this.#leads.take()); left--) {
      if (lead.id) this.ids.push(lead.id);
      if (lead.box) this.#follow(lead.box, lead.size);
    }
  }

  /**
   * @param {Box} box
   * @param {number} size
   */
  #follow(box, size) {
    const { tree, chosen, under } = this.search;
    const side = box.parts.findIndex(({ nodes }) => nodes.length);
    const { nodes, origins } = box.parts[side];
    const add = (/** @type {number} */ row) =>
      this.#leads.add({ size, row, id: `${side}.${origins[0]}.${row}` });
    const isOneStack = box.parts.reduce((sum, part) => sum + part.nodes.length, 0) === 1;
    if (tree.bottomUp && box.parent && isOneStack) {
      const { frame, parent } = tree.data.profiles[side].nodes;
      for (let node = nodes[0], { row } = box; under[side][node]; node = parent[node], row++)
        if (chosen[frame[node]]) add(row);
    } else {
      if (chosen[box.frame]) add(box.row);
      for (const child of tree.findChildren(box)) this.#lead(child);
    }
  }
}
