// The panel of spans, with their percentiles. Choosing one filters the graph.

class SpansPanel {
  #limit = FIRST_FUNCTIONS;

  /**
   * @param {Data} data
   * @param {Go} go
   */
  constructor(data, go) {
    this.data = data;
    this.go = go;
  }

  show() {
    const { spans, profiles, during, view } = this.data;
    const shares = profiles.map(({ nests, byNest }) => {
      const all = byNest.reduce((sum, it) => sum + it, 0);
      return nests.sumByName(byNest).map((weight) => weight / all);
    });
    const listed = spans.filter((span, i) => i < this.#limit || span === during?.span);
    const rows = listed.map((span) =>
      this.#makeRow(span, span.places.map((place, side) => shares[side][place] ?? 0)),
    );
    const rest = spans.length - listed.length;
    const showMore = () => ((this.#limit += MORE_ROWS), this.show());
    const more = makeButton("link", "more spans", showMore, `${NUMBERS.format(rest)} more`);
    const advice = "Tick a name to see what its spans did, or a percentile for only the slow ones.";
    const scope =
      `Shares are of ${view.name}, and follow the filters. ` +
      "Counts and times are of all the database's spans.";
    refill(
      element("spans"),
      make("p.note", advice),
      make("section", make("ul", ...rows, rest > 0 && make("li.more", more))),
      make("p.note", scope),
    );
  }

  /**
   * @param {SpanName} span
   * @param {number[]} shares Of each profile's weight.
   */
  #makeRow(span, shares) {
    const { data, go } = this;
    const grade = data.during?.span === span ? data.during.grade : -1;
    /** @type {(figure: (it: PackedSpan) => string) => string} */
    const tell = (figure) => tellOfSpan(data, span, figure);
    const box = /** @type {HTMLInputElement} */ (make("input"));
    Object.assign(box, { type: "checkbox", checked: grade >= 0 });
    box.addEventListener("change", () => go({ during: box.checked ? span.id : "", slower: "" }));
    box.addEventListener("keydown", ({ key }) => key === "Enter" && box.click());
    const facts = [
      tell(({ count }) => formatCount(count, "span")),
      `${tell(({ total }) => formatTime(total))} in all`,
      `longest ${tell(({ max }) => formatTime(max))}`,
    ];
    const unbroken = facts.map((fact) => fact.replace(/ (?!→)/g, "\u00a0")).join(" · ");
    const label = make(
      "label",
      having(box, { "data-key": span.id }),
      make("span.name", span.name, make("small", span.kind), make("small.line", unbroken)),
      make("span.figure", shares.map(formatShare).join(" → ")),
    );
    const buttons = PERCENTILES.map((name, i) => {
      const isChosen = grade === i + 1;
      const choose = () => go({ during: span.id, slower: isChosen ? "" : name });
      const text = `${name} ${tell(({ percentiles }) => formatTime(percentiles[i]))}`;
      return having(makeButton("", `${name} ${span.id}`, choose, text), {
        "aria-pressed": isChosen,
        title: `Only the spans that are slower than ${name}`,
      });
    });
    const line = make("div.row", withBar(label, Math.max(...shares)));
    return make("li", line, make("div.choice", ...buttons));
  }
}

/**
 * A figure of a name's spans, in each profile.
 * @param {Data} data
 * @param {SpanName} span
 * @param {(it: PackedSpan) => string} figure
 */
function tellOfSpan({ profiles }, { places }, figure) {
  const sides = places.map((place, side) => profiles[side].packed.spans[place]);
  return sides.map((it) => (it?.count ? figure(it) : "none")).join(" → ");
}
