// Names made short, without losing what tells them apart.

const LONG_NAME = 32;
const MARK_LENGTH = 48;
const NAME_TOKEN = /\boperator\s*(?:<=>|<<=?|>>=?|[<>]=?|->\*?)|->|::|[<>()]|\w+|./gs;

/**
 * A qualified name's scopes, with `filler` for what is in angle brackets. Any other name, and one
 * whose brackets do not pair up, is one scope.
 * @param {string} name
 * @param {string} filler
 */
function scopesOf(name, filler) {
  if (!name.includes("::")) return [name];
  const scopes = [""];
  let [angles, parentheses] = [0, 0];
  for (const token of name.match(NAME_TOKEN) ?? []) {
    let kept = angles ? "" : token;
    if (token === "<") kept = angles++ ? "" : filler;
    else if (token === ">" && --angles < 0) return [name];
    else if (token === "(") parentheses++;
    else if (token === ")") parentheses--;
    if (kept === "::" && !parentheses) scopes.push("");
    else scopes[scopes.length - 1] += kept;
  }
  return angles ? [name] : scopes.map((scope) => scope.trim()).filter(Boolean);
}

/**
 * A long qualified name as its last two scopes.
 * @param {string} name
 */
function shortenName(name) {
  if (name.length <= LONG_NAME) return name;
  const scopes = scopesOf(name, "<…>");
  return (scopes.length > 2 ? "…" : "") + scopes.slice(-2).join("::");
}

/**
 * @param {string} a
 * @param {string} b
 */
function commonLength(a, b = "") {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * For each of several names that look alike when short, the part in which it differs.
 * @param {string[]} names In order.
 */
function differingParts(names) {
  const distinct = [...new Set(names)];
  const parts = distinct.map((name, i) => {
    const same = Math.max(commonLength(name, distinct[i - 1]), commonLength(name, distinct[i + 1]));
    const from = same - (name.slice(Math.max(same - 20, 0), same).match(/\w*\W*$/)?.[0].length ?? 0);
    const end = from + MARK_LENGTH;
    return `${from ? "…" : ""}${name.slice(from, end)}${end < name.length ? "…" : ""}`;
  });
  const partOf = new Map(distinct.map((name, i) => [name, distinct.length > 1 ? parts[i] : ""]));
  return names.map((name) => partOf.get(name) ?? "");
}

/**
 * What tells apart the functions that a list would show alike: the rest of their names, else their
 * parameters, else their addresses, and else a number.
 * @param {Frame[]} frames
 */
function markTwins(frames) {
  /** @type {Map<string, Frame[]>} */
  const groups = new Map();
  for (const frame of frames) {
    const key = `${shortenName(frame.name)}\0${frame.kind === "inlined" ? "" : frame.dso}`;
    obtain(groups, key, () => /** @type {Frame[]} */ ([])).push(frame);
  }
  /** @type {Map<Frame, string>} */
  const marks = new Map();
  for (const twins of groups.values()) {
    if (twins.length < 2) continue;
    twins.sort((a, b) => a.order - b.order);
    let texts = differingParts(twins.map(({ name }) => name));
    /** @type {((twin: Frame, i: number) => string)[]} */
    const extras = [(it) => it.parameters, (it) => it.address, (_, i) => `#${i + 1}`];
    for (const extra of extras) {
      const repeated = new Set([...texts].sort().filter((text, i, all) => text === all[i + 1]));
      texts = texts.map((it, i) => (repeated.has(it) ? `${it} ${extra(twins[i], i)}`.trim() : it));
    }
    twins.forEach((twin, i) => marks.set(twin, texts[i]));
  }
  return marks;
}

/**
 * A function that leaves of any of these paths as many last parts as it takes to tell them apart.
 * @param {string[]} paths
 */
function pathShortener(paths) {
  let kept = 1;
  const shorten = (/** @type {string} */ path) => {
    const parts = path.split("/");
    return (parts.length > kept + 1 ? ["…", ...parts.slice(-kept)] : parts).join("/");
  };
  const count = new Set(paths).size;
  while (new Set(paths.map(shorten)).size < count) kept++;
  return shorten;
}
