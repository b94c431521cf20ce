// The tree of boxes that is drawn. A box stands for all nodes, of any profile, that the same frames
// lead to: from the root in the top-down view, and from a sampled function back through its callers
// in the bottom-up view. That one rule merges source lines and matches a before with an after.
// A box finds its children when first asked, so the cost follows what is on the screen.

/**
 * A box's nodes in one profile, and their cost.
 * @typedef {object} Part
 * @property {number[]} nodes Those that have the box's frame.
 * @property {number[]} origins For each of them, the node that gives its cost: top-down itself,
 *   and bottom-up the leaf where the walk began.
 * @property {number} samples
 * @property {number} weight
 */

class Box {
  /** @type {Box[] | undefined} */
  #children;

  /**
   * @param {Tree} tree
   * @param {Box | null} parent
   * @param {number} frame
   */
  constructor(tree, parent, frame) {
    this.tree = tree;
    this.parent = parent;
    this.frame = frame;
    /** @type {number} */
    this.row = parent ? parent.row + 1 : 0;
    /** @type {Part[]} One for each profile. */
    this.parts = tree.data.profiles.map(() => ({ nodes: [], origins: [], samples: 0, weight: 0 }));
  }

  get children() {
    return (this.#children ??= this.tree.findChildren(this));
  }

  /** Its share of each profile. */
  get shares() {
    return this.tree.data.profiles.map((profile, side) => profile.share(this.parts[side]));
  }
}

class Tree {
  /**
   * @param {Data} data
   * @param {boolean} bottomUp
   */
  constructor(data, bottomUp) {
    this.data = data;
    this.bottomUp = bottomUp;
    this.root = new Box(this, null, ROOT_FRAME);
    this.root.parts = data.profiles.map(({ whole }) => ({ nodes: [0], origins: [0], ...whole }));
  }

  /** @param {Box} box */
  findChildren(box) {
    /** @type {Map<number, Box>} */
    const byFrame = new Map();
    this.data.profiles.forEach((profile, side) => {
      const costs = this.costs(profile);
      this.#visitSuccessors(profile, box, box.parts[side], (node, origin) => {
        const frame = profile.frame[node];
        let child = byFrame.get(frame);
        if (!child) byFrame.set(frame, (child = new Box(this, box, frame)));
        const part = child.parts[side];
        part.nodes.push(node);
        part.origins.push(origin);
        addCost(part, costs, origin);
      });
    });
    return this.#sort([...byFrame.values()]);
  }

  /**
   * By name, which keeps a path's place from one profile to the next. The bottom-up view is a
   * ranking, so there the costliest come first.
   * @param {Box[]} siblings
   */
  #sort(siblings) {
    const { frames } = this.data;
    const rank = (/** @type {Box} */ box) => box.shares.reduce((sum, share) => sum + share);
    siblings.sort((a, b) => frames[a.frame].order - frames[b.frame].order);
    return this.bottomUp ? siblings.sort((a, b) => rank(b) - rank(a)) : siblings;
  }

  /**
   * What an origin adds to a box.
   * @param {Profile} profile
   */
  costs(profile) {
    return this.bottomUp ? profile.self : profile.total;
  }

  /**
   * Visits the nodes of the row after a box's.
   * @param {Profile} profile
   * @param {Box} box
   * @param {Part} part
   * @param {(node: number, origin: number) => void} visit
   */
  #visitSuccessors({ count, self, parent, firstChild, nextSibling }, box, part, visit) {
    if (!this.bottomUp) {
      for (const node of part.nodes)
        for (let child = firstChild[node]; child !== NO_NODE; child = nextSibling[child])
          visit(child, child);
    } else if (box === this.root) {
      for (let node = 1; node < count; node++) if (self.samples[node]) visit(node, node);
    } else {
      for (let i = 0; i < part.nodes.length; i++)
        if (parent[part.nodes[i]] !== NO_NODE) visit(parent[part.nodes[i]], part.origins[i]);
    }
  }

  /**
   * Gives a test of whether a box, or any beyond it, has a chosen frame.
   * @param {Uint8Array} chosen
   * @returns {(box: Box) => boolean}
   */
  leadsTo(chosen) {
    const marks = this.data.profiles.map((profile) =>
      this.bottomUp ? profile.markUnder(chosen) : profile.markOver(chosen),
    );
    return (box) => box.parts.some(({ nodes }, side) => nodes.some((node) => marks[side][node]));
  }
}
