// Where the selection goes, and where the zoom goes to show it.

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
 * The zoom at which a box shows among its callers, and is at least so wide; null if this one does.
 * It leaves the present zoom no further than it must.
 * @param {Layout} layout
 * @param {Box} box
 * @param {number} width Of the graph.
 * @param {number} least 0 if a place in a run will do.
 */
function zoomToShow(layout, box, width, least) {
  const isWithin = layout.reaches(box) && box.row >= layout.focus.row;
  if (isWithin && layout.shows(box, width) && layout.widthOf(box, width) >= least) return null;
  const outermost = commonAncestor(box, layout.focus);
  const widest = (layout.size(box) * width) / Math.max(least, MIN_LABEL_WIDTH);
  let focus = box;
  while (focus.parent && focus !== outermost && layout.size(focus.parent) <= widest)
    focus = focus.parent;
  return zoomTo({ box: focus });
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
  return new Matches(new Search(tree, (it) => it === frame), blend).step(1);
}
