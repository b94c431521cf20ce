// What describes a box, or a run of them: the card at the pointer, and the bar of the selection.

/** @typedef {[label: string, costs: Cost[]]} Figure With its cost in every profile. */

const MAX_LINES_LISTED = 5;
const MAX_NAMES_LISTED = 3;

/** @param {Box[]} run */
function nameRun(run) {
  return formatCount(run.length, "narrow box", "narrow boxes");
}

/**
 * The file and lines of a box's nodes in the last profile that has any, the costliest line first.
 * @param {Box} box
 */
function describeSource({ tree, parts }) {
  let description = "";
  tree.data.profiles.forEach((profile, side) => {
    const { nodes, origins } = parts[side];
    /** @type {Map<number, number>} */
    const weights = new Map();
    nodes.forEach((node, i) => {
      const place = profile.nodes.place[node];
      const weight = tree.costs(profile).weight[origins[i]];
      if (place) weights.set(place, (weights.get(place) ?? 0) + weight);
    });
    const places = [...weights].sort((a, b) => b[1] - a[1]).map(([i]) => profile.nodes.places[i]);
    if (!places.length) return;
    const listed = places
      .slice(0, MAX_LINES_LISTED)
      .map((place, i) => (i && place.file === places[0].file ? place.line : namePlace(place)));
    description = listed.join(", ") + (places.length > listed.length ? ", …" : "");
  });
  return description;
}

/** @param {{file: string, line: number}} place */
function namePlace({ file, line }) {
  return line ? `${file}:${line}` : file;
}

/**
 * @param {Data} data
 * @param {number} frame
 * @param {string} suffix Of the labels.
 * @returns {Figure[]}
 */
function measureFunction({ profiles }, frame, suffix) {
  return [
    [`Total${suffix}`, profiles.map(({ byFrame }) => byFrame.total.at(frame))],
    [`Self${suffix}`, profiles.map(({ byFrame }) => byFrame.self.at(frame))],
  ];
}

/**
 * @param {Box} box
 * @returns {Figure[]}
 */
function measureBox({ tree, parts, frame, row }) {
  if (frame === ROOT_FRAME) return [["Total", parts]];
  const onAllPaths = measureFunction(tree.data, frame, ", all paths");
  if (tree.bottomUp) return row === 1 ? onAllPaths : [["This chain", parts], ...onAllPaths];
  const self = tree.data.profiles.map((profile, side) => {
    const sum = noCost();
    for (const node of parts[side].nodes) profile.self.addTo(sum, node);
    return sum;
  });
  return [["Total", parts], ["Self", self], ...onAllPaths];
}

/**
 * Under wall time, the first figure is followed by its waiting part.
 * @param {Data} data
 * @param {Figure[]} figures
 */
function makeCostTable(data, [first, ...others]) {
  /** @type {Figure} */
  const waiting = ["… waiting", first[1].map((cost) => ({ ...cost, weight: cost.waiting }))];
  const figures = [first, ...(data.view.kind === "wall" ? [waiting] : []), ...others];
  const rows = figures.map(([label, costs]) => {
    const values = data.values((_, side) => costs[side].weight);
    const amounts = costs.map((cost, side) => formatCost(cost, data.profiles[side].view));
    const more = data.compares ? [formatSides(values, data)] : amounts[0];
    if (data.compares && !data.absolute) more.push(amounts.map(([it]) => it).join(" → "));
    const cells = [formatValues(values, data), ...more].map((cell) => make("td", cell));
    return make("tr", make("th", label), ...cells);
  });
  return make("table.costs", ...rows);
}

/** @param {Box} box */
function describeBox(box) {
  const { data } = box.tree;
  const frame = data.frames[box.frame];
  const twin = frame.parameters || frame.address;
  const notes = [twin, describeOrigin(frame), describeSource(box)].map((it) => it && make("p", it));
  return [make("h2", frame.name), ...notes, makeCostTable(data, measureBox(box))];
}

/**
 * The bar has a place of its own, so that it covers no box.
 * @param {Box | null} box
 */
function showSelection(box) {
  element("hint").hidden = !!box;
  element("selection").hidden = !box;
  element("describe").hidden = element("copy").hidden = !box?.parent;
  const parts = box ? describeBox(box) : [];
  refill(element("selected-costs"), parts.pop());
  refill(element("selected-name"), ...parts);
  element("selected-name").title = parts.flatMap((it) => (it ? it.textContent : [])).join("\n");
}

/** @param {Box[]} run */
function describeRun(run) {
  const { data } = run[0].tree;
  const sums = data.profiles.map(noCost);
  for (const { parts } of run) parts.forEach((part, side) => addCost(sums[side], part));
  const weight = (/** @type {Box} */ box) => box.parts.reduce((sum, it) => sum + it.weight, 0);
  const widest = [...run].sort((a, b) => weight(b) - weight(a)).slice(0, MAX_NAMES_LISTED);
  const names = widest.map(({ frame }) => data.frames[frame].name).join(", ");
  return [
    make("h2", nameRun(run)),
    make("p.clipped", `Click to open them. The widest: ${names}`),
    makeCostTable(data, [["Together", sums]]),
  ];
}

class Card {
  #card = element("details");
  /** @type {Box | Box[] | null} */
  #subject = null;

  /**
   * @param {Pick<Span, "box" | "run">} span
   * @param {MouseEvent} pointer The card goes above it where it fits, since callers are below.
   */
  show({ box, run }, { clientX, clientY }) {
    const card = this.#card;
    const subject = run && run.length > 1 ? run : box;
    card.hidden = false;
    if (subject !== this.#subject)
      refill(card, ...(subject instanceof Box ? describeBox(subject) : describeRun(subject)));
    this.#subject = subject;
    const margin = 16;
    const above = clientY - margin - card.offsetHeight;
    const y = above >= 0 ? above : clientY + margin;
    const x = clamp(clientX + margin, 0, innerWidth - card.offsetWidth);
    card.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }

  hide() {
    this.#card.hidden = true;
  }
}
