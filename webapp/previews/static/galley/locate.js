// Find a stretch of the source in the page that was rendered from it.
const NOT_SHOWN = /[\s`*_\\|"$#]/g; // markup and spacing, which the two sides need not share
const CONTEXT = 200; // characters compared on each side, to choose among repeats
const SKIPPED = ".math, del, [data-removed], button";

const bare = (text) => text.replace(NOT_SHOWN, "");
// A role, link or tag shows only its words.
const words = (text) => text.replace(/:[\w:]+:(?=`)|<[^<>]*>|\]\([^()]*\)|\[/g, "");

/** A catalog also has other pages' entries, so a block stands only for the lines of its own. */
function entryHas(block, line) {
  const [first, last] = (block.dataset.entry ?? "").split("-").map(Number);
  return first <= line && line <= last;
}

function textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(SKIPPED)) nodes.push(walker.currentNode);
  return /** @type {Text[]} */ (nodes);
}

function sharedLength(one, other, fromEnd) {
  let length = 0;
  const at = (text) => text[fromEnd ? text.length - 1 - length : length];
  while (at(one) !== undefined && at(one) === at(other)) length++;
  return length;
}

/** Wraps the characters from `start` to `end` of an element's text, and returns the wrappers. */
export function wrap(root, start, end, makeWrapper) {
  const wrappers = [];
  let offset = 0;
  for (let node of textNodes(root)) {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, node.length)];
    offset += node.length;
    if (from >= to) continue;
    if (to < node.length) node.splitText(to);
    if (from > 0) node = node.splitText(from);
    const wrapper = makeWrapper();
    node.replaceWith(wrapper);
    wrapper.append(node);
    wrappers.push(wrapper);
  }
  return wrappers;
}

export class RenderedPage {
  constructor(article, source) {
    this.source = source;
    this.byLine = new Map();
    for (const block of article.querySelectorAll("[data-line]")) {
      const line = Number(block.dataset.line);
      this.byLine.set(line, [...(this.byLine.get(line) ?? []), block]);
    }
    this.lines = [...this.byLine.keys()].sort((a, b) => a - b);
    this.isTranslated = Boolean(article.querySelector("[data-msgid]"));
  }

  /** The blocks that a source line belongs to: several for a table row, and none for an empty page. */
  blocksAt(line) {
    if (this.isTranslated) return [...this.byLine.values()].flat().filter((block) => entryHas(block, line));
    return this.byLine.get(this.lines.findLast((each) => each <= line) ?? this.lines[0]) ?? [];
  }

  /** `{block, start, end}` in the block's text, or `{block}` where the words are not on the page. */
  find(span) {
    let [from, to] = this.source.range(span);
    const { text } = this.source;
    // Spacing and markup alone are found by the characters on either side.
    if (!bare(text.slice(from, to))) {
      const [lineStart, lineEnd] = [this.source.offset(span.line), this.source.offset(span.end_line + 1)];
      while (from > lineStart && !bare(text.slice(from, from + 1))) from--;
      while (to < lineEnd && !bare(text.slice(to - 1, to))) to++;
    }
    const written = text.slice(from, to);
    const before = bare(words(text.slice(Math.max(from - CONTEXT, 0), from)));
    const after = bare(words(text.slice(to, to + CONTEXT)));
    const blocks = this.blocksAt(span.line);
    let best = { block: blocks[0], score: -1 };
    for (const block of blocks) {
      const whole = textNodes(block).map((node) => node.data).join("");
      const places = Array.from(whole.matchAll(/[^\s`*_\\|"$#]/g), (match) => match.index);
      const shown = bare(whole);
      const wanted = [bare(written), bare(words(written))].find((each) => each && shown.includes(each));
      for (let at = wanted ? shown.indexOf(wanted) : -1; at >= 0; at = shown.indexOf(wanted, at + 1)) {
        const end = at + wanted.length;
        const score =
          sharedLength(before, shown.slice(Math.max(at - CONTEXT, 0), at), true) +
          sharedLength(after, shown.slice(end, end + CONTEXT), false);
        if (score > best.score) best = { block, score, start: places[at], end: places[end - 1] + 1 };
      }
    }
    // Markup that failed is on the page as typed, and is then part of the mark.
    const whole = best.end && textNodes(best.block).map((node) => node.data).join("");
    const exact = whole ? whole.indexOf(written, Math.max(best.end - written.length, 0)) : -1;
    return exact >= 0 && exact <= best.start ? { ...best, start: exact, end: exact + written.length } : best;
  }
}
