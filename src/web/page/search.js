// Finds functions in a tree: how much they cost, what leads to them, and all their boxes.

/**
 * A search is for text in any letter case, or for a /regular expression/.
 * @param {string} query
 * @returns {((frame: Frame) => boolean) | null} Null if the expression is malformed.
 */
function parseQuery(query) {
  const [, source, flags] = /^\/(.+)\/(i?)$/s.exec(query) ?? [];
  const sought = query.toLowerCase();
  if (!source) return ({ name }) => name.toLowerCase().includes(sought);
  try {
    const pattern = new RegExp(source, flags);
    return ({ name }) => pattern.test(name);
  } catch {
    return null;
  }
}

/**
 * The query that finds just this name.
 * @param {string} name
 */
function exactQuery(name) {
  return `/^${name.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\n/g, "\\n")}$/`;
}

class Search {
  /** @type {{side: number, origin: number, row: number, size: number}[] | undefined} */
  #matches;

  /**
   * @param {Tree} tree
   * @param {number[]} blend As in a layout.
   * @param {(frame: Frame) => boolean} test
   */
  constructor(tree, blend, test) {
    const { data } = tree;
    this.tree = tree;
    this.blend = blend;
    /** A flag for each frame. */
    this.chosen = Uint8Array.from(data.frames, (frame, i) => +(data.has(i) && test(frame)));
    /** For each profile and node, whether it or an ancestor matches. */
    this.under = data.profiles.map((profile) => profile.markUnder(this.chosen));
    /** For each profile and node, the weight that passes a match in it or below it. */
    this.over = data.profiles.map(({ nodes: { count, frame, parent }, total }) => {
      const weights = new Float64Array(count);
      for (let node = count - 1; node > 0; node--) {
        if (this.chosen[frame[node]]) weights[node] = total.weight[node];
        weights[parent[node]] += weights[node];
      }
      return weights;
    });
  }

  /**
   * How much of a box's weight meets a match in it, or beyond it.
   * @param {Box} box
   * @param {number} side
   * @param {boolean} orBefore Whether a match on the way to the box counts too.
   */
  #weightAt(box, side, orBefore) {
    const { nodes, origins } = box.parts[side];
    const [under, over] = [this.under[side], this.over[side]];
    const { weight } = this.tree.costs(this.tree.data.profiles[side]);
    let sum = 0;
    for (let i = 0; i < nodes.length; i++) {
      if (orBefore && under[origins[i]]) sum += weight[origins[i]];
      else if (this.tree.bottomUp && box.parent) sum += under[nodes[i]] * weight[origins[i]];
      else sum += over[nodes[i]];
    }
    return sum;
  }

  /**
   * The part of a box's size that leads to a match.
   * @param {Box} box
   */
  sizeBeyond(box) {
    const values = this.tree.data.values((_, side) => this.#weightAt(box, side, false));
    return blended(values, this.blend);
  }

  /** @param {Box[]} zoomed The boxes that fill the width. */
  describe(zoomed) {
    const { data } = this.tree;
    const count = this.chosen.reduce((sum, flag) => sum + flag, 0);
    if (!count) return "No match";
    const all = data.values((_, side) => this.over[side][0]);
    const inside = data.profiles.map((_, side) =>
      zoomed.reduce((sum, box) => sum + this.#weightAt(box, side, true), 0),
    );
    const outside = data.values((_, side) => this.over[side][0] - inside[side]);
    const found = `${formatSides(all, data)} in ${formatCount(count, "function")}`;
    if (!outside.some(Boolean)) return found;
    const part = inside.some(Boolean) ? formatSides(outside, data) : "all";
    return `${found}, ${part} outside the zoom`;
  }

  /** Every box that matches, the widest first. They may be millions, so no box is kept. */
  get matches() {
    if (this.#matches) return this.#matches;
    const { tree, chosen, blend } = this;
    const found = [];
    for (let pending = [tree.root], box; (box = pending.pop());) {
      if (!this.sizeBeyond(box)) continue;
      const side = box.parts.findIndex(({ nodes }) => nodes.length);
      const { nodes, origins } = box.parts[side];
      const match = { side, origin: origins[0], row: box.row, size: blended(box.values, blend) };
      const isOneStack = box.parts.reduce((sum, part) => sum + part.nodes.length, 0) === 1;
      if (tree.bottomUp && box.parent && isOneStack) {
        const { frame, parent } = tree.data.profiles[side].nodes;
        for (let node = nodes[0], { row } = box; this.under[side][node]; node = parent[node], row++)
          if (chosen[frame[node]]) found.push({ ...match, row });
      } else {
        if (chosen[box.frame]) found.push(match);
        for (const child of tree.findChildren(box)) pending.push(child);
      }
    }
    return (this.#matches = found.sort((a, b) => b.size - a.size));
  }

  /** @param {number} index Of `matches`. */
  boxOf(index) {
    const { side, origin, row } = this.matches[index];
    return this.tree.find(`${side}.${origin}.${row}`);
  }
}
