// Folds what a change left alone, and steps through what it did not.

import { say } from "../galley/say.js";

const BLOCKS = "[data-pair], [data-alone]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, .sig";
const CONTEXT = 3; // unchanged blocks left showing on each side of a change
const SHORTEST_FOLD = 8; // blocks; a button for fewer would save no scrolling

const companions = new WeakMap(); // for an article, all those that were folded with it
const openers = new WeakMap(); // for a folded element, the function that opens its fold

/** Hides long unchanged runs behind a button. Takes the inline article, or both sides. */
export function fold(articles) {
  articles = [...articles];
  for (const article of articles) companions.set(article, articles);
  if (!articles.some((article) => article.querySelector("[data-changed]"))) return;
  const sides = articles.map((article) => [...article.querySelectorAll(BLOCKS)]);
  const byPair = sides.map((blocks) => new Map(blocks.map((block) => [block.dataset.pair, block])));
  const needed = new Set(sides.flatMap(blocksToShow).map((block) => block.dataset.pair));

  const runs = [[]];
  for (const { dataset } of sides[0]) {
    if (dataset.pair && !needed.has(dataset.pair) && byPair.every((side) => side.has(dataset.pair))) {
      runs.at(-1).push(dataset.pair);
    } else if (runs.at(-1).length) runs.push([]);
  }
  for (const run of runs.filter(({ length }) => length >= SHORTEST_FOLD)) {
    foldRun(articles, byPair.map((side) => run.map((pair) => side.get(pair))));
  }
}

/** Changes, their neighbours, and what tells where they are: the heading above and a table's header. */
function blocksToShow(blocks) {
  const shown = blocks.slice(0, 1);
  let heading = null;
  blocks.forEach((block, at) => {
    if (block.matches(HEADINGS)) heading = block;
    if (!block.dataset.changed || "renumbered" in block.dataset) return;
    const around = blocks.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1);
    while (around.at(-1) !== block && around.at(-1).matches(HEADINGS)) around.pop(); // it would head only the fold
    shown.push(...around);
    shown.push(heading, block.closest("table")?.querySelector("tr"));
  });
  return shown.filter(Boolean);
}

/** The fewest elements that cover `blocks` and no other block, so that no empty frame or bullet is left. */
function cover(article, blocks) {
  const all = [...article.querySelectorAll(BLOCKS)];
  const [above, below] = [all[all.indexOf(blocks[0]) - 1], all[all.indexOf(blocks.at(-1)) + 1]];
  const holdsOthers = (element) => element === article || element.contains(above ?? null) || element.contains(below ?? null);
  const elements = [];
  for (let element of blocks) {
    if (elements.at(-1)?.contains(element)) continue;
    while (!holdsOthers(element.parentElement)) element = element.parentElement;
    elements.push(element);
  }
  return elements;
}

function foldRun(articles, sides) {
  const count = sides[0].length;
  const covers = sides.map((blocks, side) => cover(articles[side], blocks));
  const bars = covers.map((elements) => foldBar(elements, say("Show {count} unchanged blocks", { count })));

  function open() {
    for (const element of covers.flat()) element.removeAttribute("data-folded");
    for (const bar of bars) bar.remove();
  }
  for (const element of covers.flat()) {
    element.toggleAttribute("data-folded", true);
    openers.set(element, open);
  }
  bars.forEach((bar, side) => {
    bar.dataset.pair = `fold-${sides[0][0].dataset.pair}`;
    bar.addEventListener("click", () => {
      open();
      focusOn(sides[side][0]);
    });
  });
}

/** The label is an attribute, so that the article's text stays the page's own. */
function foldBar(elements, label) {
  const button = document.createElement("button");
  button.type = "button";
  button.setAttribute("aria-label", label);
  // The shallowest place gives the bar the column's full width.
  const place = elements.reduce((best, each) => (depth(each) < depth(best) ? each : best));
  const tag = { UL: "li", OL: "li", TBODY: "tr", THEAD: "tr", TABLE: "tr" }[place.parentElement.tagName];
  const bar = document.createElement(tag ?? "div");
  bar.className = "compare-fold";
  if (tag === "tr") {
    const cell = bar.insertCell();
    cell.colSpan = Math.max(1, place.closest("table").rows[0].cells.length);
    cell.append(button);
  } else bar.append(button);
  place.before(bar);
  return bar;
}

function depth(element) {
  return element ? 1 + depth(element.parentElement) : 0;
}

/** Opens the fold that hides an element, if one does. */
export function reveal(element) {
  openers.get(element.closest("[data-folded]"))?.();
}

function focusOn(block) {
  block.tabIndex = -1;
  block.focus({ preventScroll: true });
}

/** The first block of each change, in order. Side by side, a removal shows on the other article only. */
function changesOf(article) {
  const firsts = new Map();
  for (const each of [article, ...(companions.get(article) ?? [])]) {
    for (const block of each.querySelectorAll("[data-change]")) {
      if (!firsts.has(block.dataset.change)) firsts.set(block.dataset.change, block);
    }
  }
  return [...firsts.values()].sort((one, other) => one.dataset.change - other.dataset.change);
}

function isInView(element) {
  const { top, bottom, left } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight && left < innerWidth;
}

/** In a long listing or paragraph, the changed words may be a screen below the block's top. */
function firstMark(block) {
  return (block.dataset.changed === "edited" && block.querySelector("ins, del")) || block;
}

function scrollToChange(block) {
  // In a wide table or listing, each side scrolls sideways by itself.
  const sides = block.closest("[data-panes]")?.querySelectorAll(`[data-change="${block.dataset.change}"]`) ?? [];
  for (const each of sides) firstMark(each).scrollIntoView({ block: "nearest", inline: "nearest" });
  const mark = firstMark(block);
  const isTall = mark.getBoundingClientRect().height > innerHeight / 2;
  mark.scrollIntoView({ block: isTall ? "start" : "center", inline: "nearest" });
}

/** Scrolls to the first change, unless it is in view. Returns its first mark, if there is a change. */
export function showFirstChange(article) {
  const [first] = changesOf(article);
  if (first && !isInView(firstMark(first))) scrollToChange(first);
  return first && firstMark(first);
}

/** Goes to the next (+1) or previous (-1) change, wrapping round. Returns its number among all, or null. */
export function stepChange(article, step) {
  const changes = changesOf(article);
  if (!changes.length) return null;
  let at = changes.findIndex((block) => block.classList.contains("compare-current"));
  changes[at]?.classList.remove("compare-current");
  if (at >= 0 && changes[at].getBoundingClientRect().bottom > 0 && changes[at].getBoundingClientRect().top < innerHeight) {
    at += step;
  } else {
    // The reader has scrolled away, so go on from what is on the screen.
    const below = changes.findIndex((block) => block.getBoundingClientRect().top >= 0);
    at = (below < 0 ? changes.length : below) - (step < 0 ? 1 : 0);
  }
  const block = changes.at(at % changes.length);
  block.classList.add("compare-current");
  scrollToChange(block);
  focusOn(block);
  return { number: changes.indexOf(block) + 1, all: changes.length };
}
