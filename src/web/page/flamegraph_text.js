// The words and figures around the graph: heading, legend and details. Names come from a recording,
// so they enter the document only as text nodes.

/** @type {Partial<Record<Kind, string>>} */
const KIND_NAMES = {
  user: "User",
  inlined: "Inlined",
  jit: "JIT",
  kernel: "Kernel",
  unknown: "Unnamed",
  truncated: "Cut stacks",
};
const MAX_LINES_LISTED = 5;

/**
 * @param {string} tag
 * @param {...(Node | string)} children
 */
function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {number} share */
function formatShare(share) {
  return share > 0 && share < 0.00005 ? "<0.01%" : `${(100 * share).toFixed(2)}%`;
}

/**
 * In percentage points.
 * @param {number} change
 */
function formatChange(change) {
  return `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(2)} pt`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The weight in its unit, unless that is samples too, and then the samples.
 * @param {Cost} cost
 * @param {string} unit
 */
function formatCost({ samples, weight }, unit) {
  const counted = formatCount(samples, "sample");
  if (unit === "samples") return [counted];
  if (unit !== "nanoseconds") return [`${weight.toLocaleString("en")} ${unit}`, counted];
  const step = clamp(Math.floor(Math.log10(weight) / 3), 0, 3);
  const time = (weight / 1000 ** step).toLocaleString("en", { maximumFractionDigits: 2 });
  return [weight ? `${time} ${["ns", "µs", "ms", "s"][step]}` : "0", counted];
}

/** @param {Data} data */
function showHeading({ profiles, compares }) {
  // Where perf itself is installed is of no interest.
  const commands = new Set(profiles.map(({ about }) => about.command.replace(/^\S*\//, "")));
  const title = [...commands].filter(Boolean).join("  →  ") || "Flame graph";
  document.title = element("title").textContent = element("title").title = title;
  profiles.forEach(({ about, whole }, side) => {
    const facts = [about.event, ...formatCost(whole, about.unit), about.filters].filter(Boolean);
    const label = compares ? ["Before: ", "After: "][side] : "";
    element("summaries").append(make("p", label, facts.join(" · ")));
  });
}

/**
 * Lists the kinds of frame that occur, with the share of the samples that end in each.
 * @param {Data} data
 */
function showKindLegend(data) {
  for (const [kind, name] of Object.entries(KIND_NAMES)) {
    const chosen = data.choose((frame) => frame.kind === kind);
    if (!chosen.includes(1)) continue;
    const [profile] = data.profiles;
    const { self, total } = profile.measure(chosen);
    const swatch = Object.assign(make("i"), { className: "swatch" });
    swatch.style.background = `linear-gradient(to right, var(--${kind}), var(--${kind}-2))`;
    const share =
      kind === "truncated"
        ? formatShare(profile.share(total))
        : `${formatShare(profile.share(self))} self`;
    element("legend").append(make("span", swatch, name, make("small", share)));
  }
}

/** @param {number} fullChange */
function showChangeLegend(fullChange) {
  const ramp = Object.assign(make("i"), { className: "swatch ramp" });
  element("legend").replaceChildren(
    make("span", "Change in share"),
    make("span", formatChange(-fullChange), ramp, formatChange(fullChange)),
  );
}

/**
 * @param {Data} data
 * @param {Uint8Array} chosen
 */
function describeMatches({ profiles }, chosen) {
  const count = chosen.reduce((sum, flag) => sum + flag, 0);
  if (!count) return "No match";
  const shares = profiles.map((profile) => profile.share(profile.measure(chosen).total));
  return `${shares.map(formatShare).join(" → ")} in ${formatCount(count, "function")}`;
}

/** @param {Frame} frame */
function describeOrigin({ dso, kind }) {
  if (kind === "truncated")
    return "The outer frames of these stacks are missing. “cpquery DB info” says why.";
  return kind === "jit" ? "JIT code" : [dso, KIND_NAMES[kind]].filter(Boolean).join(" · ");
}

/**
 * The file and lines of a box's nodes in the last profile that has any, the costliest line first.
 * @param {Box} box
 */
function describeSource({ tree, parts }) {
  let description = "";
  tree.data.profiles.forEach((profile, side) => {
    const { nodes, origins } = parts[side];
    /** @type {Map<string, number>} */
    const weights = new Map();
    nodes.forEach((node, i) => {
      if (!profile.file[node]) return;
      const line = profile.line[node];
      const place = profile.files[profile.file[node]] + (line ? `:${line}` : "");
      weights.set(place, (weights.get(place) ?? 0) + tree.costs(profile).weight[origins[i]]);
    });
    const places = [...weights].sort((a, b) => b[1] - a[1]).map(([place]) => place);
    if (!places.length) return;
    const file = places[0].slice(0, places[0].lastIndexOf(":") + 1);
    const listed = places
      .slice(0, MAX_LINES_LISTED)
      .map((place, i) => (i && place.startsWith(file) ? place.slice(file.length) : place));
    description = listed.join(", ") + (places.length > listed.length ? ", …" : "");
  });
  return description;
}

/**
 * The figures of a box, each with its cost in every profile.
 * @param {Box} box
 * @returns {[label: string, costs: Cost[]][]}
 */
function measureBox({ tree, parts, frame, row }) {
  if (frame === ROOT_FRAME) return [["Total", parts]];
  const { data } = tree;
  const chosen = new Uint8Array(data.frames.length);
  chosen[frame] = 1;
  const anywhere = data.profiles.map((profile) => profile.measure(chosen));
  /** @type {ReturnType<typeof measureBox>} */
  const onAllPaths = [
    ["Total, all paths", anywhere.map(({ total }) => total)],
    ["Self, all paths", anywhere.map(({ self }) => self)],
  ];
  if (tree.bottomUp) return row === 1 ? onAllPaths : [["This chain", parts], ...onAllPaths];

  const self = data.profiles.map((profile, side) => {
    const sum = { samples: 0, weight: 0 };
    for (const node of parts[side].nodes) addCost(sum, profile.self, node);
    return sum;
  });
  return [["Total", parts], ["Self", self], ...onAllPaths];
}

/** @param {Box} box */
function makeCostTable(box) {
  const { profiles, compares } = box.tree.data;
  const rows = measureBox(box).map(([label, costs]) => {
    const shares = costs.map((cost, side) => profiles[side].share(cost));
    const amounts = costs.map((cost, side) => formatCost(cost, profiles[side].about.unit));
    const cells = compares
      ? [
          formatChange(shares[1] - shares[0]),
          shares.map(formatShare).join(" → "),
          amounts.map(([amount]) => amount).join(" → "),
        ]
      : [formatShare(shares[0]), ...amounts[0]];
    return make("tr", make("th", label), ...cells.map((cell) => make("td", cell)));
  });
  return make("table", ...rows);
}

/** The card that describes a box. */
class Details {
  #card = element("details");
  /** @type {Box | null} */
  #box = null;

  /**
   * @param {Box} box
   * @param {DOMRect} beside What the card must not cover.
   */
  show(box, beside) {
    const card = this.#card;
    card.hidden = false;
    if (box !== this.#box) this.#fill(box);
    this.#box = box;
    const margin = 8;
    const below = beside.bottom + margin;
    const fitsBelow = below + card.offsetHeight <= innerHeight;
    const y = fitsBelow ? below : Math.max(beside.top - margin - card.offsetHeight, 0);
    const x = clamp(beside.left, 0, innerWidth - card.offsetWidth - margin);
    card.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }

  hide() {
    this.#card.hidden = true;
  }

  /** @param {Box} box */
  #fill(box) {
    const frame = box.tree.data.frames[box.frame];
    const notes = [describeOrigin(frame), describeSource(box)]
      .filter(Boolean)
      .map((note) => make("p", note));
    this.#card.replaceChildren(make("h2", frame.name), ...notes, makeCostTable(box));
  }
}
