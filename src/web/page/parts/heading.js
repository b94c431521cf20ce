// The words around the graph: the title, the totals, the filters in force, and the legend.

/**
 * @typedef {(change: Partial<State>, gesture?: string) => void} Go Moves to another view of the
 *   page. Moves in a row that name the same gesture are one step for Back.
 */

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
function summarize(data, { view, whole, packed, recordings }) {
  const facts = [view.name, ...formatCost(whole, view)];
  const count = view.recordings.length;
  if (data.isFiltered) facts.push(`${formatShare(view.total && whole.weight / view.total)} of all`);
  if (data.compares) facts.push(formatCount(count, "recording"));
  else if (whole.weight && recordings.length < packed.recordings.length)
    facts.push(`${recordings.length} of ${packed.recordings.length} recordings`);
  if (data.absolute && count > 1) facts.push(`${formatWeight(whole.weight / count, view.unit)} each`);
  return [...facts, packed.filters].filter(Boolean).join(" · ");
}

/**
 * @param {Data} data
 * @param {{span: SpanName, grade: number}} during
 */
function nameDuring(data, { span, grade }) {
  if (!grade) return `During ${span.name}`;
  const limit = tellOfSpan(data, span, ({ percentiles }) => formatTime(percentiles[grade - 1]));
  return `During ${span.name}, slower than ${PERCENTILES[grade - 1]} (${limit})`;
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
  if (data.during) chips.push(chip(nameDuring(data, data.during), { during: "", slower: "" }));
  refill(element("chips"), ...chips);

  const ofWaits = data.choices.filter(({ views }) => hasWaits(views[0]));
  const links = ofWaits.map(({ id }) => makeButton("link", id, () => go({ event: id }), id));
  const offers = !hasWaits(data.view) && links.length > 0;
  refill(element("offers"), ...(offers ? ["Threads also waited. Show:", ...links] : []));
}

/**
 * Why there is no box to draw.
 * @param {Data} data
 * @param {number[]} blend
 * @param {Go} go
 */
function explainEmptiness(data, blend, go) {
  const shown = data.profiles.filter((_, side) => blend[side]);
  const [{ view, packed }] = shown;
  const nouns = { "off-cpu": "waits", wall: "samples or waits", elapsed: "samples" };
  const items = view.kind === "event" ? `samples of ${view.name}` : nouns[view.kind];
  /** @type {(reason: string, change?: Partial<State>, remedy?: string) => Child[]} */
  const say = (reason, change, remedy) => [
    make("p", reason),
    change && makeButton("link", "remedy", () => go(change), remedy),
  ];
  if (data.profiles.some(({ whole }) => whole.weight)) {
    const side = blend[0] ? "before" : "after";
    return say(`There are no ${items} ${side}.`, { widths: "both" }, "Show both sides");
  }
  if (shown.some((it) => it.view.total)) {
    const filters = [...element("chips").children].map((chip) => chip.textContent).join("; ");
    const reason = `No ${items} pass the filters (${filters}).`;
    return say(reason, NO_FILTERS, "Remove the filters");
  }
  const reason = packed.filters
    ? `The page was made with ${packed.filters}, which keeps no ${items}.`
    : `The database has no ${items}.`;
  const other = data.choices.find(({ views }) => views.some(({ total }) => total));
  return say(reason, other && { event: other.id }, `Show ${other?.id}`);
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
    const { weight } = STAND_INS.has(kind) ? total : self;
    const share = formatShare(profile.value(frames.reduce((sum, i) => sum + weight[i], 0)));
    const background = `linear-gradient(to right, var(--${kind}), var(--${kind}-2))`;
    return makeLegendEntry(background, name, STAND_INS.has(kind) ? share : `${share} self`);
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
