// The tree of boxes that is drawn. A box stands for all nodes, of any profile, that the same frames
// lead to: from the root in the top-down view, and from a sampled function back through its callers
// in the bottom-up view. That one rule merges source lines and matches a before with an after.
// A box finds its children when first asked, so the cost follows what is on the screen. A tree
// lasts until the filters change.

/**
 * A box's nodes in one profile, and their cost. `nodes` are those that have the box's frame. For
 * each, `origins` has the node that gives its cost: top-down itself, and bottom-up the leaf where
 * the walk began.
 * @typedef {Cost & {nodes: number[], origins: number[]}} Part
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
    this.parts = tree.data.profiles.map(() => ({
      nodes: [],
      origins: [],
      samples: 0,
      weight: 0,
      waiting: 0,
      longest: 0,
    }));
  }

  get children() {
    return (this.#children ??= this.tree.sort(this.tree.findChildren(this)));
  }

  /** Its value in each profile. */
  get values() {
    return this.tree.data.values((_, side) => this.parts[side].weight);
  }

  /** A profile, an origin and a row: short at any depth, and good under any filter. */
  get id() {
    const side = this.parts.findIndex(({ origins }) => origins.length);
    return `${side}.${this.parts[side].origins[0]}.${this.row}`;
  }

  /**
   * Itself, or its ancestor in that row.
   * @param {number} row
   */
  inRow(row) {
    let /** @type {Box} */ box = this;
    while (box.parent && box.row > row) box = box.parent;
    return box;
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

  /**
   * The box with this id, or the nearest before it that the filters leave.
   * @param {string} id
   */
  find(id) {
    const [side, origin, row] = id.split(".").map(Number);
    const nodes = this.data.profiles[side]?.nodes;
    const frames = [];
    for (let node = origin; nodes?.frame[node]; node = nodes.parent[node])
      frames.push(nodes.frame[node]);
    let box = this.root;
    for (const frame of (this.bottomUp ? frames : frames.reverse()).slice(0, row)) {
      const child = box.children.find((it) => it.frame === frame);
      if (!child) break;
      box = child;
    }
    return box;
  }

  /**
   * The box with this id, if the filters leave it.
   * @param {string} id
   */
  findExactly(id) {
    const box = id ? this.find(id) : null;
    return box && box.row === Number(id.split(".")[2]) ? box : null;
  }

  /** @param {Box} box */
  findChildren(box) {
    /** @type {Map<number, Box>} */
    const byFrame = new Map();
    this.data.profiles.forEach((profile, side) => {
      const costs = this.costs(profile);
      this.#visitSuccessors(profile, box, box.parts[side], (node, origin) => {
        if (!costs.weight[origin]) return;
        const frame = profile.nodes.frame[node];
        let child = byFrame.get(frame);
        if (!child) byFrame.set(frame, (child = new Box(this, box, frame)));
        const part = child.parts[side];
        part.nodes.push(node);
        part.origins.push(origin);
        costs.addTo(part, origin);
      });
    });
    return [...byFrame.values()];
  }

  /**
   * By name, which keeps a path's place from one profile to the next. The bottom-up view is a
   * ranking, so there the costliest come first.
   * @param {Box[]} siblings
   */
  sort(siblings) {
    const { frames } = this.data;
    siblings.sort((a, b) => frames[a.frame].order - frames[b.frame].order);
    if (!this.bottomUp) return siblings;
    return siblings
      .map((box) => ({ box, rank: box.values.reduce((sum, value) => sum + value) }))
      .sort((a, b) => b.rank - a.rank)
      .map(({ box }) => box);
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
  #visitSuccessors({ nodes: { count, parent, firstChild, nextSibling } }, box, part, visit) {
    if (!this.bottomUp) {
      for (const node of part.nodes)
        for (let child = firstChild[node]; child !== NO_NODE; child = nextSibling[child])
          visit(child, child);
    } else if (box === this.root) {
      for (let node = 1; node < count; node++) visit(node, node);
    } else {
      for (let i = 0; i < part.nodes.length; i++)
        if (parent[part.nodes[i]] !== NO_NODE) visit(parent[part.nodes[i]], part.origins[i]);
    }
  }
}
