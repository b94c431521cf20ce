// All that the page knows: one profile, or a before and an after, under the present filters.

class Data {
  /** @type {Slices | null} */
  range = null;
  /** @type {{facet: Facet, row: FacetRow}[]} */
  chosenRows = [];
  /** @type {{span: SpanName, grade: number} | null} */
  during = null;
  /** @type {Map<Frame, string> | undefined} */
  #marks;

  /** @param {Packed} packed */
  constructor(packed) {
    const { frames, frameOfFunction } = unpackFrames(packed);
    const { sides, absolute } = packed;
    this.frames = frames;
    this.absolute = absolute;
    this.compares = sides.length > 1;
    this.profiles = sides.map(
      (side, i) => new Profile(side, frameOfFunction[i], { frameCount: frames.length, absolute }),
    );
    this.facets = findFacets(this.profiles);
    this.spans = listSpans(this.profiles);
    /** What can be shown, each with its view of every profile. The first is what was asked for. */
    this.choices = sides[0].views
      .map(({ name, kind }, index) => {
        const isLike = (/** @type {PackedView} */ view) => view.name === name && view.kind === kind;
        const isFirst = sides[0].views.findIndex(isLike) === index;
        const views = sides.flatMap(
          ({ views }, side) => (side && index ? views.find(isLike) : views[index]) ?? [],
        );
        return { id: isFirst ? name : `${name} #${index}`, views };
      })
      .filter(({ views }) => views.length === sides.length);
    this.choice = this.choices[0];
  }

  get view() {
    return this.choice.views[0];
  }

  get isFiltered() {
    return !!this.range || !!this.during || this.chosenRows.length > 0;
  }

  /**
   * What tells a function from those that look like it, if any do.
   * @param {Frame} frame
   */
  markOf(frame) {
    return (this.#marks ??= markTwins(this.frames)).get(frame) ?? "";
  }

  /**
   * What the address names but the page does not have is left out.
   * @param {State} state
   */
  filter({ event, only, time, during, slower }) {
    const { facets, profiles } = this;
    this.choice = this.choices.find(({ id }) => id === event) ?? this.choices[0];
    this.range = this.#parseRange(time);
    const span = this.spans.find(({ id }) => id === during);
    const grade = PERCENTILES.indexOf(slower) + 1;
    this.during = span ? { span, grade } : null;
    this.chosenRows = facets.flatMap((facet) =>
      only.flatMap((id) => facet.rows.get(id) ?? []).map((row) => ({ facet, row })),
    );
    const passes = facets.map((facet) => facet.choose(only));
    /** @type {(side: number, series: number, except?: number) => number} */
    const passesAll = (side, series, except) =>
      +passes.every((flags, facet) => facet === except || flags[side][series]);
    profiles.forEach((profile, side) => {
      const chosen = Uint8Array.from(profile.series, (_, series) => passesAll(side, series));
      const within = span ? profile.nests.having(span.places[side], grade) : null;
      profile.filter(this.choice.views[side], chosen, this.range, within);
    });
    facets.forEach((facet, i) =>
      facet.weigh((side, series) =>
        passesAll(side, series, i) ? profiles[side].bySeries.at(series) : null,
      ),
    );
  }

  /**
   * The nearest whole slices.
   * @param {string} time
   */
  #parseRange(time) {
    const { start, width } = this.view;
    const [from, to] = time.split(",").map((it) => (parseFloat(it) * 1e9 - start) / width);
    const count = sliceCount(this.view);
    if (!width || !(from < to) || to <= 0 || from >= count) return null;
    const first = clamp(Math.round(from), 0, count - 1) + 1;
    return { first, end: clamp(Math.round(to), first, count) + 1 };
  }

  /**
   * The ends of a range, in seconds from the recording's start.
   * @param {Slices} range
   */
  seconds({ first, end }) {
    return [first, end].map((slice) => (this.view.start + (slice - 1) * this.view.width) / 1e9);
  }

  /**
   * A value for each profile.
   * @param {(profile: Profile, side: number) => number} weightOf
   */
  values(weightOf) {
    return this.profiles.map((profile, side) => profile.value(weightOf(profile, side)));
  }

  /**
   * Whether the filters leave anything of a function.
   * @param {number} frame
   */
  has(frame) {
    return this.profiles.some(({ byFrame }) => byFrame.total.weight[frame]);
  }
}
