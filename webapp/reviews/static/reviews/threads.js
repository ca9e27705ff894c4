// The threads of the sheet on show: their cards, their marks, and which one has the reader's attention.
import { reveal } from "../compare/diff.js";
import { holdInView } from "../galley/hold.js";
import { say } from "../galley/say.js";
import { go, shown } from "../galley/workspace.js";
import { button, Card } from "./card.js";
import { Margin } from "./margin.js";
import { Marks } from "./marks.js";
import { NewThread } from "./new-thread.js";
import { focusBlock, rememberPlace } from "./picking.js";
import { review, signIn, viewer } from "./state.js";
import { kept, nonce, slotsStarting } from "./unsent.js";

const margin = new Margin(document.querySelector("[data-margin]"));
const narrow = matchMedia("(max-width: 800px)"); // the active card then covers the lower half of the screen
const closeButton = button("✕", closeThread, { class: "quiet close-thread", "aria-label": say("Close") });
const cards = new Map(); // by thread id
const unsent = new Map(); // by slot
let marks = new Marks();
let activeId = null; // a thread's id or a slot

const parameter = (name) => new URLSearchParams(location.search).get(name);
export const shownPath = () => shown?.path ?? parameter("path");
export const activeCard = () => cards.get(activeId);
export const inReadingOrder = (threads) => threads.toSorted((one, other) => one.page.localeCompare(other.page) || one.line - other.line);

export function draw() {
  const spots = new Map(review.threads.map((thread) => [thread.id, thread]));
  for (const [id, card] of cards) {
    if (spots.has(id)) continue;
    // A reply that is being written outlives its thread, so that its text can be copied.
    card.isWriting ? spots.set(id, card.thread) : cards.delete(id);
  }
  for (const [slot, each] of unsent) spots.set(slot, each.spot);
  marks.update(new Map([...spots].filter(([id, spot]) => spot.source !== null && unsent.get(id)?.isHere !== false)));
  marks.light(activeId);
  const entries = [];
  for (const [id, spot] of spots) {
    const [beside] = marks.elementsOf(id);
    const hasNoText = spot.source === null && spot.page === shownPath();
    const isAdrift = unsent.has(id) && (spot.page === shownPath() || !unsent.get(id).isHere);
    if (!beside && !hasNoText && !isAdrift && id !== activeId) continue;
    if (!unsent.has(id) && !cards.has(id)) cards.set(id, new Card(id));
    cards.get(id)?.update(spot);
    const card = (unsent.get(id) ?? cards.get(id)).element;
    card.classList.toggle("active", id === activeId);
    entries.push({ card, beside });
  }
  const active = (unsent.get(activeId) ?? activeCard())?.element;
  if (!active || !narrow.matches) closeButton.remove();
  else if (!active.contains(closeButton)) active.querySelector(".thread-head").append(closeButton);
  margin.show(entries, active);
}

export function activate(id) {
  if (id === activeId) return;
  activeId = id;
  draw();
  rememberPlace(marks.elementsOf(id)[0]);
}

/** Leaves the card, with any unsent text kept in it, and gives the focus back to the text that it is about. */
export function closeThread() {
  const inCard = margin.element.contains(document.activeElement) || narrow.matches; // a tap may focus nothing
  const block = inCard && marks.elementsOf(activeId)[0]?.closest("[data-line]");
  activate(null);
  if (block) focusBlock(block);
}

export function mountSheet({ panes }) {
  marks = new Marks(panes, !parameter("against"));
  margin.follow(panes);
  activeId = null;
  for (const [slot, each] of unsent) if (each.composer.isEmpty) unsent.delete(slot);
  draw();
}

function bringIntoView(id) {
  const [element] = marks.elementsOf(id);
  if (!element) return;
  reveal(element);
  const { top, bottom } = element.getBoundingClientRect();
  if (narrow.matches || top < shown.panes.getBoundingClientRect().top + 40 || bottom > innerHeight * 0.7) {
    element.scrollIntoView({ block: narrow.matches ? "start" : "center" });
  }
  holdInView(element);
}

/** A page that is slow to render comes first as a placeholder, which goes on asking for that same page. */
async function rendered() {
  while (document.querySelector("[data-sheet-waiting]")) {
    await new Promise((resolve) => document.addEventListener("galley:sheet", resolve, { once: true }));
  }
}

/** Goes to a thread, on whichever page and in whichever view it shows. */
export async function visit(id) {
  const thread = review.threads.find((each) => each.id === id);
  if (!thread) return;
  await rendered();
  if (!marks.elementsOf(id).length) {
    const renamed = thread.side === "base" && review.renamed[thread.page];
    const view = thread.side === "base" ? "versions" : thread.docstring ? "languages" : parameter("view");
    const path = renamed || thread.page;
    // The line tells which of a catalog's pages has the entry.
    const within = path.endsWith(".po") && thread.side === "head" && { docname: null, line: thread.line };
    if (within || path !== shownPath() || view !== parameter("view") || parameter("against")) await go({ path, view, against: null, ...within });
    await rendered();
  }
  activate(id);
  bringIntoView(id);
  activeCard()?.element.focus({ preventScroll: true });
}

export function stepThread(by) {
  const ids = inReadingOrder(review.threads.filter(({ id, resolved }) => !resolved || id === activeId)).map(({ id }) => id);
  const here = ids.filter((id) => marks.elementsOf(id).length);
  const at = ids.indexOf(activeId);
  return visit(at < 0 ? (here.length ? here : ids).at(Math.min(by, 0)) : ids.at((at + by) % ids.length));
}

function addUnsent(slot, start) {
  const onClose = (thread) => {
    const [from] = marks.elementsOf(slot);
    const block = from?.closest("[data-line]");
    unsent.delete(slot);
    activate(thread?.id ?? null);
    draw();
    if (thread) activeCard()?.element.focus({ preventScroll: true });
    else focusBlock(block);
  };
  unsent.set(slot, new NewThread(slot, start, onClose));
  return unsent.get(slot);
}

export function startThread(spot, suggesting = false, start = {}) {
  if (!viewer.id) return signIn();
  if (!spot) return;
  getSelection().removeAllRanges();
  for (const [slot, each] of unsent) if (each.composer.isEmpty) unsent.delete(slot);
  const slot = `new:${nonce()}`;
  const { composer } = addUnsent(slot, { ...start, spot });
  activate(slot);
  bringIntoView(slot);
  composer.focus();
  if (suggesting && composer.lines) composer.suggest();
}

for (const slot of slotsStarting("new:")) if (kept(slot)?.spot) addUnsent(slot, kept(slot));

function attendTo({ target }) {
  if (target === closeButton) return;
  const element = target.closest(".thread");
  const [id] = [...cards, ...unsent].find(([, each]) => each.element === element) ?? [];
  if (id) activate(id);
}
narrow.addEventListener("change", draw);
// Not on a press: the card would move from under the pointer before the click was complete.
margin.element.addEventListener("click", attendTo);
margin.element.addEventListener("keyup", attendTo);
document.querySelector("main[data-sheet]").addEventListener("click", ({ target }) => {
  if (!target.closest(".pane") || !getSelection().isCollapsed) return;
  const ids = marks.at(target);
  activate(ids[(ids.indexOf(activeId) + 1) % ids.length] ?? null);
});
