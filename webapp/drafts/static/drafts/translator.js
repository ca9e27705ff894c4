// Translating a page passage by passage: choose one in the preview, see its source, and type.
import { h } from "../galley/dom.js";
import { markLanguage } from "../galley/languages.js";
import { say } from "../galley/say.js";
import { ask, part, tell } from "./draft.js";
import { current, pages, preview, view } from "./editor.js";
import { isCatalog } from "./languages.js";

const PAUSE_MS = 80;
const TO_DO = ".untranslated, .fuzzy";
const STATES = {
  untranslated: say("Untranslated", { context: "a passage" }),
  fuzzy: say("Fuzzy", { context: "a passage" }),
  translated: say("Translated", { context: "a passage" }),
};
const input = part("msgstr");
let chosen = null; // the passage's msgid
let place = 0; // among the page's passages, of which several may have that msgid
let shownPage, loading, pause;

const passages = () => [...preview.own.article.querySelectorAll("[data-msgid]")];
const stateOf = (block) => ["fuzzy", "untranslated"].find((each) => block.classList.contains(each)) ?? "translated";

/** `mode` is "passages" or "catalog", or empty for a file that is no catalog. */
function setMode(mode) {
  document.body.dataset.translating = mode;
  part("show-catalog").ariaPressed = String(mode === "catalog");
}

function mark() {
  const blocks = passages();
  if (blocks[place]?.dataset.msgid !== chosen) place = Math.max(blocks.findIndex((each) => each.dataset.msgid === chosen), 0);
  const block = blocks[place]?.dataset.msgid === chosen ? blocks[place] : null;
  for (const each of blocks) each.toggleAttribute("data-chosen", each === block);
  const left = blocks.filter((each) => each.matches(TO_DO)).length;
  part("progress").textContent = blocks.length ? say("{done} of {total} translated", { done: blocks.length - left, total: blocks.length }) : "";
  part("next-to-do").disabled = !left;
  if (!block) return;
  const state = stateOf(block);
  Object.assign(part("passage-state"), { textContent: STATES[state] }).dataset.passageState = state;
  part("confirm").hidden = state !== "fuzzy";
}

/** Fills the field from the catalog, unless something newer has been typed into it. */
async function load() {
  const [path, msgid] = [current, chosen];
  const waiting = pages.translations.waitingFor(path, msgid);
  const request = (loading = ask("POST", "/entry", { path, msgid, source: view.state.doc.toString() }));
  const { entry, failure } = await request.catch((error) => ({ failure: error }));
  if (request !== loading) return;
  tell("entry", failure?.message);
  if (failure?.code === "broken-catalog") setMode("catalog"); // only there can it be mended
  if (failure && !waiting) return;
  const text = waiting?.msgstr ?? entry?.msgstr ?? "";
  if (input.value !== text) input.value = text;
  input.readOnly = false;
  Object.assign(part("entry-comments"), { textContent: entry?.comments ?? "", hidden: !entry?.comments });
}

function choose(block, { focus = true, scroll = true } = {}) {
  if (!block) return;
  place = passages().indexOf(block);
  if (chosen !== block.dataset.msgid || input.readOnly) {
    part("passage-source").textContent = chosen = block.dataset.msgid;
    // Until its translation has come, typing would replace text that the translator has not seen.
    Object.assign(input, { value: "", readOnly: true });
    part("entry-comments").hidden = true;
    load();
  }
  mark();
  if (scroll) preview.sync.reveal(block);
  if (focus) input.focus();
}

function typed() {
  if (input.readOnly) return;
  loading = null;
  pages.translations.keep({ path: current, docname: preview.docname, msgid: chosen, msgstr: input.value });
  pages.waiting();
  clearTimeout(pause);
  pause = setTimeout(() => pages.translations.send().catch(() => pages.save()), PAUSE_MS);
}

function move(step) {
  const blocks = passages();
  choose(blocks.at((place + step) % blocks.length));
}

function nextToDo() {
  const blocks = passages();
  const after = [...blocks.slice(place + 1), ...blocks.slice(0, place)];
  choose(after.find((each) => each.matches(TO_DO) && each.dataset.msgid !== chosen));
}

function confirm() {
  if (input.value && passages()[place]?.matches(".fuzzy")) typed();
  nextToDo();
}

const blockOnLine = (line) =>
  passages().find(({ dataset }) => {
    const [first, last] = (dataset.entry ?? "").split("-").map(Number);
    return first <= line && line <= last;
  });
const cursorLine = () => view.state.doc.lineAt(view.state.selection.main.head).number;

function drawn({ detail: { language, source, docname, docnames } }) {
  if (!isCatalog(current)) return;
  markLanguage(input, language);
  if (source) markLanguage(part("passage-source"), source);
  const menu = part("catalog-page");
  menu.hidden = docnames.length < 2;
  if (shownPage !== (shownPage = `${current} ${docname}`)) {
    menu.replaceChildren(...docnames.map((each) => h("option", { selected: each === docname }, each)));
    chosen = null;
    setMode(passages().length ? "passages" : "catalog");
  }
  const blocks = passages();
  if (chosen !== null) return mark();
  const first = blockOnLine(cursorLine()) ?? blocks.find((each) => each.matches(TO_DO)) ?? blocks[0];
  choose(first, { focus: document.body.dataset.translating === "passages" && matchMedia("(pointer: fine)").matches });
}

document.addEventListener("galley:preview", drawn);
document.addEventListener("galley:file", () => {
  shownPage = chosen = loading = null;
  part("passage-source").textContent = part("progress").textContent = part("passage-state").textContent = "";
  Object.assign(input, { value: "", readOnly: true });
  setMode(isCatalog(current) ? "passages" : "");
});
// A fix, an undo or another tab has changed the catalog, or a finding has been selected.
document.addEventListener("galley:edit", ({ detail: update }) => {
  if (document.body.dataset.translating !== "passages" || chosen === null) return;
  if (update.transactions.some((each) => each.isUserEvent("input.translate"))) return;
  if (update.docChanged) load();
  else if (update.selectionSet) choose(blockOnLine(cursorLine()));
});

for (const pane of [preview.own, preview.other]) {
  pane.scroller.addEventListener("click", (event) => {
    const { target } = event;
    if (document.body.dataset.translating !== "passages" || !getSelection().isCollapsed) return;
    if (target.closest("a[data-msgid]")) event.preventDefault(); // a toctree's title is a link as a whole
    else if (target.closest("a[href]")) return;
    const inOwn = pane === preview.own ? target : preview.sync.partnerOf(target);
    const block = inOwn?.closest("[data-msgid]") ?? (pane === preview.other && inOwn?.querySelector("[data-msgid]"));
    if (block) document.body.dataset.pane = "source";
    choose(block, { scroll: pane !== preview.own });
  });
}

input.addEventListener("input", (event) => /** @type {any} */ (event).isComposing || typed());
input.addEventListener("compositionend", typed);
input.addEventListener("keydown", (event) => {
  const withControl = event.ctrlKey || event.metaKey;
  const action = (withControl && { Enter: confirm, s: () => pages.save() }[event.key]) || (event.altKey && { ArrowUp: () => move(-1), ArrowDown: () => move(1) }[event.key]);
  if (action && !event.isComposing) event.preventDefault(), action();
});
part("previous-passage").addEventListener("click", () => move(-1));
part("next-passage").addEventListener("click", () => move(1));
part("next-to-do").addEventListener("click", nextToDo);
part("confirm").addEventListener("click", confirm);
part("copy-source").addEventListener("click", () => {
  input.focus();
  // Inserted, so that nothing typed is lost and the browser can undo it.
  if (!input.readOnly) document.execCommand("insertText", false, chosen);
});
part("catalog-page").addEventListener("change", ({ target }) => preview.turnTo(target.value));
part("show-catalog").addEventListener("click", () => {
  if (document.body.dataset.translating === "catalog") {
    setMode("passages");
    input.readOnly = true;
    return choose(blockOnLine(cursorLine()) ?? passages()[place]);
  }
  const line = Number(passages()[place]?.dataset.line);
  setMode("catalog");
  if (line <= view.state.doc.lines) view.dispatch({ selection: { anchor: view.state.doc.line(line).to }, scrollIntoView: true });
  view.focus();
});
