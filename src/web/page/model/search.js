// Finds functions in a tree: how much they cost, and what leads to them.

/**
 * A search is for text in any letter case, or for a /regular expression/.
 * @param {string} query
 * @param {Frame[]} frames
 * @returns {boolean[] | string} Whether each frame matches, or why that is not known.
 */
function runQuery(query, frames) {
  const [, source, flags] = /^\/(.+)\/(i?)$/s.exec(query) ?? [];
  const sought = query.toLowerCase();
  if (!source) return frames.map(({ name }) => name.toLowerCase().includes(sought));
  try {
    const pattern = new BoundedRegExp(source, flags);
    return frames.map(({ name }) => pattern.test(name));
  } catch (error) {
    if (error instanceof SyntaxError) return "Not a regular expression";
    return "This expression takes too long; make it simpler";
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
  /**
   * @param {Tree} tree
   * @param {(frame: number) => boolean} test
   */
  constructor(tree, test) {
    const { data } = tree;
    this.tree = tree;
    /** A flag for each frame. */
    this.chosen = Uint8Array.from(data.frames, (_, frame) => +(test(frame) && data.has(frame)));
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
   * @param {number[]} blend As in a layout.
   */
  sizeBeyond(box, blend) {
    const values = this.tree.data.values((_, side) => this.#weightAt(box, side, false));
    return blended(values, blend);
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
}
