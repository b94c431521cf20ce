// What the figures lack or rest on: a line in the heading, and a panel with the causes and remedies.
// Every remark of the view and every kind of diagnostic has its place in both.

/**
 * @typedef {object} Fault A remark, or the diagnostics of one kind.
 * @property {string} brief For the heading.
 * @property {string} title
 * @property {Map<string, Map<string, Map<string, number>>>} causes Counts by message, subject and
 *   recording.
 */

const MOST_LISTED = 12; // of a cause's subjects, and of a subject's recordings

/**
 * Only wording: a kind that is not here goes by its own name. # stands for its count.
 * @type {Map<string, string>}
 */
const FAULT_WORDS = new Map([
  ["incomplete", "recording cut short"],
  ["throttled", "sampling paused"],
  ["broken_stack", "# broken"],
  ["truncated_stack", "# cut"],
  ["repaired_stack", "# repaired"],
  ["skipped_frames", "# with gaps"],
  ["thinned", "thinned-out events"],
  ["unusable_file", "unusable files"],
  ["unnamed", "unnamed code"],
  ["uncertain", "uncertain JIT names"],
  ["skipped", "unread records"],
  ["aux_data", "hardware trace not decoded"],
  ["symbol_file", "faulty symbol files"],
  ["debug_info", "missing debug information"],
  ["no_code", "code not found"],
  ["waits", "doubtful waits"],
  ["spans", "unpaired ends of spans"],
]);

/**
 * @param {Profile} profile
 * @returns {Fault[]}
 */
function findFaults({ packed, view, recordings }) {
  const shorten = pathShortener(packed.recordings.map(([, title]) => title));
  const isMerged = packed.recordings.length > 1;
  const titles = new Map(recordings.map(([id, title]) => [id, isMerged ? shorten(title) : ""]));

  /** @type {Map<string, {count: number, ids: Set<number>, causes: Fault["causes"]}>} */
  const kinds = new Map();
  for (const [kind, message, counts] of packed.diagnostics)
    for (const [subject, id, count] of counts) {
      const title = titles.get(id);
      if (title === undefined) continue;
      const sum = obtain(kinds, kind, () => ({ count: 0, ids: new Set(), causes: new Map() }));
      // A recording's own share would be a second figure for the same loss.
      const cause = message.replace(/^\d+ of \d+ samples \(\S+\) were lost/, "They were lost");
      const subjects = obtain(sum.causes, cause, () => new Map());
      const byRecording = obtain(subjects, subject, () => new Map());
      byRecording.set(title, (byRecording.get(title) ?? 0) + count);
      sum.count += count;
      sum.ids.add(id);
    }

  const taken = recordings.reduce((sum, [, , lost, kept]) => sum + lost + kept, 0);
  const ofDiagnostics = [...kinds].map(([kind, { count, ids, causes }]) => {
    const words = FAULT_WORDS.get(kind) ?? kind.replaceAll("_", " ");
    const lost = `${formatCount(count, "sample")} lost (${formatShare(count / (taken || count))})`;
    const title = kind === "lost" ? lost : words.replace("#", formatCount(count, "stack"));
    const where = ids.size < titles.size ? ` in ${ids.size} of ${titles.size} recordings` : "";
    return { brief: title + (kind === "lost" ? "" : where), title, causes };
  });
  const ofRemarks = view.remarks.map((remark) => {
    const [brief] = remark.split(/[;.] /);
    return { brief, title: "", causes: new Map([[remark, new Map()]]) };
  });
  return [...ofRemarks, ...ofDiagnostics];
}

/**
 * The largest counts.
 * @param {{name: string, count: number, inner?: Child}[]} entries
 */
function makeCountList(entries) {
  const listed = entries.sort((a, b) => b.count - a.count).slice(0, MOST_LISTED);
  const rest = entries.length - listed.length;
  return make(
    "ul",
    ...listed.map(({ name, count, inner }) =>
      make("li", name, make("small", `× ${NUMBERS.format(count)}`), inner),
    ),
    rest > 0 && make("li", `and ${NUMBERS.format(rest)} more, which “cpquery DB info” lists`),
  );
}

/** @param {Fault} fault */
function describeFault({ title, causes }) {
  const parts = [...causes].map(([message, subjects]) => {
    const entries = [...subjects].map(([name, byRecording]) => {
      const shares = [...byRecording].map(([it, count]) => ({ name: it && `in ${it}`, count }));
      const count = shares.reduce((sum, it) => sum + it.count, 0);
      if (shares.length === 1) return { name: `${name} ${shares[0].name}`.trim(), count };
      return { name, count, inner: makeCountList(shares) };
    });
    return make("article", make("p", message), makeCountList(entries));
  });
  return [title && make("h3", title), ...parts];
}

/**
 * @param {Data} data
 * @param {Go} go
 */
function showMissing(data, go) {
  const sides = data.profiles.map(findFaults);
  const briefs = sides.flatMap((faults, side) =>
    faults.map(({ brief }) => {
      const isShared = sides.every((others) => others.some((it) => it.brief === brief));
      return isShared ? brief : `${["before", "after"][side]}: ${brief}`;
    }),
  );
  const open = () => go({ panel: "missing" });
  refill(element("faults"), ...[...new Set(briefs)].map((it) => makeButton("link", it, open, it)));

  const parts = sides.flatMap((faults, side) => {
    const { explanations } = data.profiles[side].packed;
    return [
      data.compares && make("h2", ["Before", "After"][side]),
      ...faults.flatMap(describeFault),
      ...explanations.map((text) => make("article", make("p", text))),
      !faults.length && !explanations.length && make("p.note", "Nothing is missing."),
    ];
  });
  const scope = "Counts are of whole recordings: all their events, processes and time.";
  const hasCounts = sides.flat().some(({ title }) => title);
  refill(element("missing"), ...parts, hasCounts && make("p.note", scope));
}
