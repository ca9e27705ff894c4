// The two sides of a conflict that git has marked in the text.
const MOST_READINGS = 20;
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uff00-\uff60\u{20000}-\u{3ffff}]/gu;
const width = (line) => [...line.trim().replace(WIDE, "..")].length;

/** Whether the line at `index` reads as the underline or overline of a title that stands by itself. */
function adorns(lines, index) {
  const rule = lines[index];
  const isBlank = (at) => !lines[at]?.trim();
  const isTitle = (at) => !isBlank(at) && lines[at] !== rule && width(lines[at]) <= rule.length;
  const underlines = isTitle(index - 1) && (isBlank(index - 2) || lines[index - 2] === rule) && isBlank(index + 1);
  return underlines || (isBlank(index - 1) && isTitle(index + 1) && lines[index + 2] === rule);
}

/**
 * For the conflict that opens at `from`: where it ends, and the text of each side. Null if they cannot be told apart.
 * Galley's markers are made unlike any underline, but one may be typed afterwards, and git's own are not.
 */
export function conflictAt(doc, from) {
  const first = doc.lineAt(from).number;
  const size = /^(<{7,}) /.exec(doc.line(first).text)?.[1].length;
  if (!size) return null;
  const [opening, divider, closing] = [`${"<".repeat(size)} `, "=".repeat(size), `${">".repeat(size)} `];
  const lines = [];
  let last = first + 1;
  for (; last <= doc.lines && !doc.line(last).text.startsWith(closing); last++) lines.push(doc.line(last).text);
  if (last > doc.lines || lines.some((line) => line.startsWith(opening))) return null;
  const around = (start, end) => [start, end].filter((number) => number >= 1 && number <= doc.lines).map((number) => doc.line(number).text);
  const [before, after] = [around(first - 2, first - 1), around(last + 1, last + 2)];
  const holdsNoDivider = (side) => side.every((line, at) => line !== divider || adorns([...before, ...side, ...after], before.length + at));
  const dividers = lines.flatMap((line, at) => (line === divider ? at : []));
  const readings = dividers.slice(0, MOST_READINGS).map((at) => [lines.slice(0, at), lines.slice(at + 1)]).filter((sides) => sides.every(holdsNoDivider));
  if (readings.length !== 1) return null;
  const [mine, theirs] = readings[0].map((side) => side.map((line) => `${line}\n`).join(""));
  return { from: doc.line(first).from, to: Math.min(doc.line(last).to + 1, doc.length), mine, theirs };
}
