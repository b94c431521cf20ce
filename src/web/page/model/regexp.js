// Runs a regular expression in bounded time. The browser's own engine can take years over one name
// and cannot be stopped, and the page's policy allows no worker. So it gets only the expression's
// letters, classes and anchors. The rest is a graph of steps, in which no fork is tried twice at one
// place of a name. A back reference rules that out, so there the budget is the only bound.

/**
 * @typedef {object} Step Goes on to `next` if its test, or whichever other member it has, holds.
 * @property {Step | null} next Null once the expression has matched.
 * @property {(text: string, at: number) => number} [test] The place after it, or negative.
 * @property {Step | null} [other] Of a fork: where to go if `next` leads to no match.
 * @property {number[]} [tried] Of a fork, by place: the last run that came by.
 * @property {Step | null} [look] The start of a lookahead or a lookbehind.
 * @property {boolean} [negated]
 * @property {string[]} [marks] The number and the name of the group that begins or ends here.
 * @property {string} [repeats] One of those, for a back reference.
 * @property {number} [way]
 *
 * @typedef {{group: string[], at: number, earlier: Marks} | null} Marks
 * @typedef {(next: Step | null, way: number) => Step | null} Piece Makes the steps of a part of the
 *   expression. The way is 1, or -1 in a lookbehind.
 */

const MOST_PIECES = 20_000; // once counted repeats are written out
const MOST_STEPS = 30_000_000; // over all names: some tenths of a second
const MOST_OPEN_FORKS = 1_000_000;
const REGEXP_TOKEN = new RegExp(
  [
    /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|k<[^>]+>|\d+|.)/,
    /\[(?:\\.|[^\]\\])*\]/,
    /\((?:\?(?:<?[=!]|<[^>]+>|[a-z-]*:))?/,
    /(?:[*+?]|\{\d+(?:,\d*)?\})\??/,
    /./,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);

/**
 * @param {Step | null} next
 * @param {Step | null} other
 * @returns {Step}
 */
function makeFork(next, other) {
  return { next, other, tried: [] };
}

/** What it throws is a SyntaxError, or a RangeError if the expression needs too much. */
class BoundedRegExp {
  #stepsLeft = MOST_STEPS;
  #piecesLeft = MOST_PIECES;
  #runs = 0;
  #groups = 0;
  #refersBack = false;
  /** Those still to be read, the last first. */
  #tokens;
  #start;

  /**
   * @param {string} source
   * @param {string} flags
   */
  constructor(source, flags) {
    this.native = new RegExp(source, flags);
    this.isPlain = !/[(*+?{]/.test(source.replace(/\\./gs, "")); // and so cannot backtrack
    this.#tokens = this.isPlain ? [] : [...(source.match(REGEXP_TOKEN) ?? [])].reverse();
    this.#start = this.#readChoice(flags)(null, 1);
  }

  /** @param {string} text */
  test(text) {
    if (this.isPlain) return this.native.test(text);
    const run = ++this.#runs;
    for (let at = 0; at <= text.length; at++)
      if (this.#run(this.#start, text, at, null, run) !== false) return true;
    return false;
  }

  /**
   * Reads up to the end of the group.
   * @param {string} flags
   * @returns {Piece}
   */
  #readChoice(flags) {
    /** @type {Piece[][]} */
    const rows = [[]];
    for (let token; (token = this.#tokens.pop()) && token !== ")";) {
      if (token === "|") rows.push([]);
      else rows[rows.length - 1].push(this.#readRepeat(this.#readAtom(token, flags)));
    }
    return (next, way) =>
      rows
        .map((row) =>
          (way > 0 ? [...row].reverse() : row).reduce((to, piece) => piece(to, way), next),
        )
        .reduceRight((other, first) => makeFork(first, other));
  }

  /**
   * @param {Piece} atom
   * @returns {Piece}
   */
  #readRepeat(atom) {
    /** @type {Piece} */
    const once = (next, way) => {
      if (--this.#piecesLeft < 0) throw new RangeError();
      return atom(next, way);
    };
    const [token, sign, from, comma, to, isLazy] =
      /^(?:([*+?])|\{(\d+)(,?)(\d*)\})(\?)?$/.exec(this.#tokens.at(-1) ?? "") ?? [];
    if (!token) return once;
    this.#tokens.pop();
    const least = sign ? +(sign === "+") : +from;
    const most = sign === "?" ? 1 : sign || (comma && !to) ? Infinity : +(to || from);
    return (after, way) => {
      let next = after;
      for (let i = least; i < (most === Infinity ? least + 1 : most); i++) {
        const fork = makeFork(after, after);
        fork[isLazy ? "other" : "next"] = once(most === Infinity ? fork : next, way);
        next = fork;
      }
      for (let i = 0; i < least; i++) next = once(next, way);
      return next;
    };
  }

  /**
   * @param {string} token
   * @param {string} flags
   * @returns {Piece}
   */
  #readAtom(token, flags) {
    if (token[0] === "(") return this.#readGroup(token, flags);
    const [, repeats] = /^\\(?:k<|(?=[1-9]))([^>]+)/.exec(token) ?? [];
    this.#refersBack ||= !!repeats;
    if (repeats) return (next, way) => ({ next, repeats, way });
    const pattern = new RegExp(token, `${flags}y`);
    /** @type {(text: string, at: number) => boolean} */
    const holds = (text, at) => ((pattern.lastIndex = at), pattern.test(text));
    if (/^(?:[$^]|\\[bB])$/.test(token))
      return (next) => ({ next, test: (text, at) => (holds(text, at) ? at : -1) });
    const ascii = Uint8Array.from({ length: 128 }, (_, code) => +holds(String.fromCharCode(code), 0));
    return (next, way) => ({
      next,
      test(text, at) {
        const letter = way > 0 ? at : at - 1;
        if (letter < 0 || letter >= text.length) return -1;
        const code = text.charCodeAt(letter);
        return (code < ascii.length ? ascii[code] : holds(text, letter)) ? at + way : -1;
      },
    });
  }

  /**
   * @param {string} opening
   * @param {string} flags
   * @returns {Piece}
   */
  #readGroup(opening, flags) {
    const [, added = "", removed = ""] = /^\(\?(\w*)-?(\w*):/.exec(opening) ?? [];
    const ownFlags = [...new Set(flags + added)].filter((flag) => !removed.includes(flag)).join("");
    const marks = /[(>]$/.test(opening) && [`${++this.#groups}`, opening.slice(3, -1)];
    const body = this.#readChoice(ownFlags);
    if (opening.endsWith(":")) return body;
    if (marks)
      return (next, way) =>
        this.#refersBack ? { next: body({ next, marks }, way), marks } : body(next, way);
    const [way, negated] = [opening.includes("<") ? -1 : 1, opening.endsWith("!")];
    return (next) => ({ next, look: body(null, way), negated });
  }

  /**
   * The groups' marks, or false if there is no match from this place.
   * @param {Step | null} step
   * @param {string} text
   * @param {number} at
   * @param {Marks} marks
   * @param {number} run
   * @returns {Marks | false}
   */
  #run(step, text, at, marks, run) {
    /** @type {{step: Step | null, at: number, marks: Marks}[]} */
    const open = [];
    while (step) {
      if (--this.#stepsLeft < 0 || open.length > MOST_OPEN_FORKS) throw new RangeError();
      if (step.test) {
        at = step.test(text, at);
      } else if (step.tried) {
        const isKnown = !this.#refersBack && step.tried[at] === run;
        while (step.tried.length < at) (step.tried.push(0), this.#stepsLeft--);
        step.tried[at] = run;
        if (isKnown) at = -1;
        else open.push({ step: step.other ?? null, at, marks });
      } else if (step.marks) {
        marks = { group: step.marks, at, earlier: marks };
      } else if (step.repeats) {
        at = this.#repeat(step.repeats, step.way ?? 1, text, at, marks);
      } else {
        const found = this.#run(step.look ?? null, text, at, marks, ++this.#runs);
        if ((found === false) !== step.negated) at = -1;
        marks = found || marks;
      }
      if (at >= 0) {
        step = step.next;
        continue;
      }
      const fork = open.pop();
      if (!fork) return false;
      ({ step, at, marks } = fork);
    }
    return marks;
  }

  /**
   * The place after a copy of what a group last matched, or negative.
   * @param {string} group
   * @param {number} way
   * @param {string} text
   * @param {number} at
   * @param {Marks} marks
   */
  #repeat(group, way, text, at, marks) {
    const ends = [];
    for (; marks && ends.length < 2; marks = marks.earlier, this.#stepsLeft--)
      if (marks.group.includes(group)) ends.push(marks.at);
    const first = ends.length < 2 ? "" : text.substring(ends[0], ends[1]);
    const end = at + way * first.length;
    this.#stepsLeft -= first.length;
    const [a, b] = [first, text.substring(at, end)];
    return (this.native.ignoreCase ? a.toLowerCase() === b.toLowerCase() : a === b) ? end : -1;
  }
}
