// What the reader points at: selected text, or a whole block by pointer or by key.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { shown } from "../galley/workspace.js";
import { place } from "./state.js";

const NOT_QUOTED = ".math, [data-removed], [data-side=changes] del, [data-generated]:not([data-side=before]) del, button";
const TEXT = ".pane > .doc, .pane > [data-source]";
const SETTLE_MS = 120;

const lineOf = (element) => Number(element.dataset.line);
const elementAt = (node) => (node instanceof Element ? node : node?.parentElement);
const wholeBlockAt = (element) => element.closest("tr[data-line]") ?? element.closest("[data-line]");

function textOf(range, pane) {
  const copy = h("div", { "data-side": pane.dataset.side, "data-generated": pane.dataset.generated }, range.cloneContents());
  if (elementAt(range.commonAncestorContainer).closest(".math")) return "";
  for (const part of copy.querySelectorAll(NOT_QUOTED)) part.remove();
  for (const row of copy.querySelectorAll(".source-line + .source-line")) row.before("\n");
  return copy.textContent;
}

/** The prefix gains the paragraph's earlier lines, by which equal lines are told apart on the rendered page. */
export function inSource(line, end_line, quote, prefix) {
  const { lines } = shown.source;
  const above = lines.slice(0, line - 1);
  const paragraph = above.slice(above.findLastIndex((each) => !each.trim()) + 1);
  const start = [...prefix].length;
  const span = quote ? [start, start + [...quote].length] : null;
  return { source: lines.slice(line - 1, end_line).join("\n"), prefix: [...paragraph, prefix].join("\n"), span };
}

function spotOf(first, last, quote = "", prefix = "") {
  const pane = first.closest(".pane");
  const { side, path } = pane.dataset;
  const earlier = side === "before" && new URLSearchParams(location.search).get("against");
  const [line, end_line] = [lineOf(first), Math.max(lineOf(first), lineOf(last))];
  const spot = { path, line, end_line, quote, prefix, side: side === "before" && !earlier ? "base" : "head", revision: earlier || place.revision };
  spot.page = shown.path;
  if (side === "source") return { ...spot, ...inSource(line, end_line, quote, prefix) };
  const later = [...pane.querySelectorAll("[data-line]")].map(lineOf).filter((each) => each > end_line);
  return { ...spot, next_line: later.length ? later.reduce((one, other) => Math.min(one, other)) : null };
}

function blockSpot(block) {
  const cells = block.matches("tr") ? [...block.querySelectorAll("[data-line]")] : [];
  return spotOf(block, cells.at(-1) ?? block);
}

/** A triple click ends in the next block, and a drag may end in the other pane: only selected text counts. */
function selectedSpot() {
  const selection = getSelection();
  const root = !selection.isCollapsed && elementAt(selection.anchorNode)?.closest(TEXT);
  if (!root) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const nodes = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    if (!range.intersectsNode(node) || !node.parentElement.closest("[data-line]")) continue;
    const [from, to] = [node === range.startContainer ? range.startOffset : 0, node === range.endContainer ? range.endOffset : node.length];
    if (node.data.slice(from, to).trim()) nodes.push({ node, from, to, block: node.parentElement.closest("[data-line]") });
  }
  if (!nodes.length) return null;
  // Passages that follow each other on the page may be far apart in their catalog, so only the first counts.
  if (nodes[0].block.dataset.entry) nodes.length = nodes.findLastIndex((each) => each.block === nodes[0].block) + 1;
  const [first, last, pane] = [nodes[0], nodes.at(-1), root.parentElement];
  range.setStart(first.node, first.from);
  range.setEnd(last.node, last.to);
  const before = new Range();
  const row = first.block.closest("tr"); // its cells may share one source line
  before.setStart(row?.dataset.line === first.block.dataset.line ? row : first.block, 0);
  before.setEnd(first.node, first.from);
  const quote = textOf(range, pane);
  return spotOf(first.block, last.block, quote.trim(), textOf(before, pane) + quote.slice(0, quote.length - quote.trimStart().length));
}

const focusedBlock = () => document.activeElement.closest(TEXT) && wholeBlockAt(document.activeElement);
let leftAt = null; // the block that the reader was at when the focus went to a card, a dialog or a checkbox

/** Where stepping goes on from. */
export function rememberPlace(element) {
  if (element?.closest(TEXT)) leftAt = wholeBlockAt(element) ?? leftAt;
}
document.addEventListener("focusin", ({ target }) => rememberPlace(target));

function currentBlock() {
  const { top, bottom } = leftAt?.getBoundingClientRect() ?? {};
  return focusedBlock() || (bottom > 0 && top < innerHeight ? leftAt : null);
}

export function pickedSpot() {
  return selectedSpot() ?? (focusedBlock() ? blockSpot(focusedBlock()) : null);
}

function blocksIn(root) {
  const all = [...root.querySelectorAll("[data-line]")].filter((each) => each.getClientRects().length);
  return all.filter((each) => wholeBlockAt(each) === each && (each.matches("tr") || !each.querySelector("[data-line]:not(img)")));
}

export function focusBlock(block) {
  if (!block) return;
  getSelection().removeAllRanges();
  if (!block.hasAttribute("tabindex")) block.tabIndex = -1;
  block.focus({ preventScroll: true });
  block.scrollIntoView({ block: "nearest" });
}

export function focusBlockAt(line) {
  const blocks = shown.article ? blocksIn(shown.article) : [];
  focusBlock(blocks.findLast((each) => lineOf(each) <= line) ?? blocks[0]);
}

const firstBelow = (blocks, top) => blocks.find((each) => each.getBoundingClientRect().bottom > top) ?? blocks.at(-1);

export function stepBlock(by) {
  const root = currentBlock()?.closest(TEXT) ?? shown.article ?? document.querySelector(TEXT);
  const blocks = root ? blocksIn(root) : [];
  const at = blocks.indexOf(currentBlock());
  focusBlock(at < 0 ? firstBelow(blocks, Math.max(shown.panes?.getBoundingClientRect().top ?? 0, 0)) : blocks[at + by]);
}

export function switchPane() {
  const from = currentBlock();
  const other = from && [...document.querySelectorAll(TEXT)].find((each) => !each.contains(from));
  other ? focusBlock(firstBelow(blocksIn(other), from.getBoundingClientRect().top + 1)) : stepBlock(1);
}

/** Puts a button beside the selection and the block under the pointer. Each calls `onPick(spot, suggesting)`. */
export function offerButtons(onPick) {
  let hovered, settling;
  const keepSelection = (event) => event.preventDefault();
  const choice = (text, suggesting) => h("button", { type: "button", class: "quiet", onclick: () => onPick(selectedSpot(), suggesting) }, text);
  const suggest = choice(say("Suggest"), true);
  const bar = h("div", { class: "selection-bar", hidden: true, onmousedown: keepSelection }, choice(say("Comment"), false), suggest);
  const label = say("Comment on this block");
  const plus = h("button", { type: "button", class: "primary block-button", hidden: true, "aria-label": label, title: label, onclick: () => onPick(blockSpot(hovered)) }, "+");
  document.body.append(bar, plus);

  function placeBar() {
    const spot = selectedSpot();
    const box = spot && [...getSelection().getRangeAt(0).getClientRects()].findLast(({ width }) => width);
    bar.hidden = !box;
    if (!box) return;
    suggest.hidden = spot.side === "base";
    bar.style.top = `${Math.min(box.bottom + 6, innerHeight - bar.offsetHeight - 6)}px`;
    bar.style.left = `${Math.max(Math.min(box.right - bar.offsetWidth / 2, innerWidth - bar.offsetWidth - 6), 6)}px`;
  }
  function moved() {
    bar.hidden = true;
    clearTimeout(settling);
    settling = setTimeout(placeBar, SETTLE_MS);
  }
  document.addEventListener("selectionchange", moved);
  document.addEventListener("scroll", moved, { capture: true, passive: true });
  for (const type of ["scroll", "galley:sheet"]) document.addEventListener(type, () => (plus.hidden = true), { capture: true, passive: true });
  document.addEventListener("pointerover", ({ target, buttons, pointerType }) => {
    if (target === plus || (buttons && pointerType === "mouse")) return;
    const root = target.closest(TEXT);
    const block = root && wholeBlockAt(target);
    if (!root) plus.hidden = true;
    // On its way to the button, the pointer crosses the frames around the block.
    if (!block || (!plus.hidden && block.contains(hovered))) return;
    [hovered, plus.hidden] = [block, false];
    plus.style.top = `${Math.max(block.getBoundingClientRect().top + 2, shown.panes.getBoundingClientRect().top + 34)}px`;
    plus.style.left = `${root.getBoundingClientRect().left + 2}px`;
  });
}
