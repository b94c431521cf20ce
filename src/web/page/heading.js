// The words around the graph: the title, the totals, the filters in force, and the legend.

/** @typedef {(change: Partial<State>) => void} Go Moves to another view of the page. */

/** @param {Data} data */
function showTitle({ profiles }) {
  // Where perf itself is installed is of no interest.
  const commands = new Set(profiles.map(({ packed }) => packed.command.replace(/^\S*\//, "")));
  const title = [...commands].filter(Boolean).join("  →  ") || "Flame graph";
  document.title = element("title").textContent = element("title").title = title;
}

/**
 * @param {Data} data
 * @param {Profile} profile
 */
function summarize(data, { view, whole, allOverTime, packed }) {
  const facts = [view.name, ...formatCost(whole, view)];
  if (data.range || data.chosenRows.length) {
    const all = allOverTime.reduce((sum, weight) => sum + weight);
    facts.push(`${formatShare(all && whole.weight / all)} of all`);
  }
  if (data.compares) facts.push(formatCount(view.recordings, "recording"));
  if (data.absolute && view.recordings > 1)
    facts.push(`${formatWeight(whole.weight / view.recordings, view.unit)} each`);
  return [...facts, packed.filters].filter(Boolean).join(" · ");
}

/**
 * @param {Data} data
 * @param {State} state
 * @param {Go} go
 */
function showSummary(data, state, go) {
  const labels = data.compares ? ["Before: ", "After: "] : [""];
  const lines = data.profiles.map((it, side) => make("p", labels[side], summarize(data, it)));
  refill(element("summaries"), ...lines);

  /** @type {(text: string, change: Partial<State>) => HTMLElement} */
  const chip = (text, change) =>
    having(
      makeButton("chip", text, () => go(change), make("span", text)),
      { title: `Remove this filter: ${text}` },
    );
  const chips = data.chosenRows.map(({ facet, row }) => {
    const text = `${facet.title}: ${row.label} ${row.note}`.trim();
    return chip(text, { only: state.only.filter((id) => id !== row.id) });
  });
  if (data.range) chips.push(chip(`${data.seconds(data.range).join(" – ")} s`, { time: "" }));
  refill(element("chips"), ...chips);
}

/**
 * @param {string} background
 * @param {string} name
 * @param {string} figure
 */
function makeLegendEntry(background, name, figure) {
  const swatch = make("i.swatch");
  swatch.style.background = background;
  return make("span", swatch, name, make("small", figure));
}

/**
 * Lists the kinds of frame that occur, with the share of the samples that end in each.
 * @param {Data} data
 */
function showKindLegend(data) {
  const [profile] = data.profiles;
  const { self, total } = profile.byFrame;
  const entries = Object.entries(KIND_NAMES).map(([kind, name]) => {
    const frames = [...data.frames.keys()].filter((i) => data.frames[i].kind === kind);
    if (!frames.some((frame) => total.weight[frame])) return null;
    const { weight } = kind === "truncated" ? total : self;
    const share = formatShare(profile.value(frames.reduce((sum, i) => sum + weight[i], 0)));
    const background = `linear-gradient(to right, var(--${kind}), var(--${kind}-2))`;
    return makeLegendEntry(background, name, kind === "truncated" ? share : `${share} self`);
  });
  const waiting = formatShare(profile.value(profile.whole.waiting));
  const ofWaits = makeLegendEntry("var(--waiting)", "Waiting", waiting);
  refill(element("legend"), data.view.kind === "wall" && ofWaits, ...entries);
}

/**
 * @param {Data} data
 * @param {number} fullChange
 */
function showChangeLegend(data, fullChange) {
  const [less, more] = [-fullChange, fullChange].map((change) => formatChange(change, data));
  refill(
    element("legend"),
    make("span", data.absolute ? "Change in a recording's mean cost" : "Change in share"),
    make("span", less, make("i.swatch.ramp"), more),
  );
}
