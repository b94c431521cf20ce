// What the recording lacks: a line in the heading, and a panel with the causes and remedies.

/** The kinds of diagnostic that bear on the figures, and so are named in the heading. */
const FAULT_NAMES = new Map([
  ["incomplete", "recording cut short"],
  ["lost", "lost samples"],
  ["throttled", "sampling paused"],
  ["broken_stack", "broken stacks"],
  ["truncated_stack", "cut stacks"],
  ["unnamed", "unnamed code"],
]);

/**
 * @param {Data} data
 * @param {Go} go
 */
function showMissing({ profiles, compares }, go) {
  const sides = profiles.map(({ packed }) => packed);
  const kinds = new Set(sides.flatMap(({ diagnostics }) => diagnostics.map(([kind]) => kind)));
  const lostShares = sides.map(({ lost, kept }) => formatShare(lost && lost / (lost + kept)));
  const faults = [...FAULT_NAMES]
    .filter(([kind]) => kinds.has(kind))
    .map(([kind, name]) => (kind === "lost" ? `${lostShares.join(" → ")} of samples lost` : name));
  const open = () => go({ panel: "missing" });
  refill(element("faults"), faults.length > 0 && makeButton("link", "", open, faults.join(" · ")));

  const parts = sides.flatMap(({ diagnostics, diagnosticCount, explanations }, side) => {
    // Files that lack names for one reason share its text.
    /** @type {Map<string, {kind: string, message: string, subjects: HTMLElement[]}>} */
    const causes = new Map();
    for (const [kind, subject, count, message] of diagnostics) {
      const cause = causes.get(kind + message) ?? { kind, message, subjects: [] };
      cause.subjects.push(make("li", subject, make("small", NUMBERS.format(count))));
      causes.set(kind + message, cause);
    }
    const unlisted = diagnosticCount - diagnostics.length;
    return [
      compares && make("h2", ["Before", "After"][side]),
      ...[...causes.values()].map(({ kind, message, subjects }) => {
        const title = make("h3", FAULT_NAMES.get(kind) ?? kind.replaceAll("_", " "));
        return make("article", title, make("p", message), make("ul", ...subjects));
      }),
      ...explanations.map((text) => make("article", make("p", text))),
      unlisted > 0 && make("p.note", `“cpquery DB info” lists ${NUMBERS.format(unlisted)} more.`),
      !diagnosticCount && !explanations.length && make("p.note", "Nothing is missing."),
    ];
  });
  refill(element("missing"), ...parts);
}
