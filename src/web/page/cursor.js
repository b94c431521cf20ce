// Where the selection goes: to a neighbour, or through a search's matches.

/**
 * The parent, or else the widest child.
 * @param {Layout} layout
 * @param {Box} from
 * @param {boolean} towardsRoot
 */
function nextInColumn(layout, from, towardsRoot) {
  if (towardsRoot) return from.parent ?? from;
  let [widest, most] = [from, 0];
  for (const child of from === layout.focus && layout.opensRun ? layout.zoomed : from.children)
    if (layout.size(child) > most) [widest, most] = [child, layout.size(child)];
  return widest;
}

/**
 * The next box in the row, which may be in a run or hidden beyond one.
 * @param {Layout} layout
 * @param {Box} from
 * @param {1 | -1} step
 */
function nextInRow(layout, from, step) {
  const laidOut = layout.rows[from.row]?.flatMap(({ box, run }) => run ?? [box]) ?? [];
  const siblings = from.parent?.children.filter((box) => layout.size(box)) ?? [];
  const row = laidOut.includes(from) ? laidOut : siblings;
  return row[row.indexOf(from) + step] ?? from;
}

/**
 * The place in a list after a step, which wraps round. With no place yet, a step leads to an end.
 * @param {number} place Negative for none.
 * @param {1 | -1} step
 * @param {number} count
 */
function nextPlace(place, step, count) {
  return place < 0 ? (step > 0 ? 0 : count - 1) : (place + step + count) % count;
}

/**
 * The closest zoom that holds both boxes.
 * @param {Box} a
 * @param {Box} b
 */
function commonAncestor(a, b) {
  [a, b] = [a.inRow(b.row), b.inRow(a.row)];
  while (a !== b && a.parent && b.parent) [a, b] = [a.parent, b.parent];
  return a;
}

/**
 * The widest box of a function in a tree. Bottom-up, one in which samples fell comes first.
 * @param {Tree} tree
 * @param {number[]} blend
 * @param {number} frame
 */
function widestBoxOf(tree, blend, frame) {
  const own = tree.bottomUp && tree.root.children.find((box) => box.frame === frame);
  if (own && blended(own.values, blend)) return own;
  const search = new Search(tree, blend, (it) => it === tree.data.frames[frame]);
  return search.matches.length ? search.boxOf(0) : null;
}
