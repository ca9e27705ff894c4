// The workspace: move between pages and views without reloading, and bring each sheet to life.
import { level } from "../compare/align.js";
import { fold, showFirstChange, stepChange } from "../compare/diff.js";
import { onKeys } from "./dom.js";
import { Findings } from "./findings.js";
import { holdInView, letGo } from "./hold.js";
import "./languages.js";
import { RenderedPage } from "./locate.js";
import { typeset } from "./math.js";
import { follow, followsSaves } from "./progress.js";
import { say } from "./say.js";
import { fetchSheet, forgetSheets, prefetchSheet } from "./sheets.js";
import { Source } from "./source.js";

const sheet = document.querySelector("main[data-sheet]");
export const findings = new Findings(document.querySelector("[data-findings]"));
/** The sheet on show. `galley:sheet` is dispatched on the document with each new one. */
export let shown = null;
let stopLevelling, latestRequest, nextLook, firstCommit;

const pageLinks = () => [...document.querySelectorAll("[data-pages] li:not([hidden]) a")];

function linkSourceAndPage({ source, sourceView, article }) {
  const page = new RenderedPage(article, source);
  const bringLevel = (element, to) => {
    // Both panes scroll as one, so the page is slid to meet the line that was clicked.
    const shift = parseFloat(article.style.marginTop || 0) + to.getBoundingClientRect().top - element.getBoundingClientRect().top;
    article.style.marginTop = `${shift}px`;
  };
  sourceView.addEventListener("click", ({ target }) => {
    const row = target.closest(".source-line");
    const [block] = row && getSelection().isCollapsed ? page.blocksAt(Number(row.dataset.line)) : [];
    if (block) bringLevel(block, sourceView.children[block.dataset.line - 1]);
  });
}

/** Outside the views of a difference, a bar in the margin shows what the change touched. Returns the first. */
function markEdits({ source, article, sourceView, editedLines, panes }) {
  const page = new RenderedPage(article, source);
  const blocks = editedLines.flatMap((line) => page.blocksAt(line));
  const rows = sourceView ? editedLines.map((line) => sourceView.children[line - 1]) : [];
  for (const element of [...blocks, ...rows]) element?.classList.add("edited");
  const first = rows[0] ?? blocks[0];
  if (!first || location.hash || first.getBoundingClientRect().top < panes.getBoundingClientRect().bottom) return first;
  first.scrollIntoView({ block: "center" });
  rows[0]?.click(); // brings the page level with it
  return first;
}

function explainMarks() {
  for (const block of sheet.querySelectorAll(".doc .untranslated")) block.title = say("Not translated yet");
  for (const block of sheet.querySelectorAll(".doc .fuzzy")) block.title = say("Marked as fuzzy: its translation needs review");
}

/** Beside its translation, a code PR's English has the changes marked, though the translation is primary. */
const articleWithChanges = () => shown.articles.find((each) => each.querySelector("[data-change]")) ?? shown.article;

function mount() {
  stopLevelling?.();
  letGo();
  if (sheet.querySelector("[data-sheet-waiting]")) nextLook = setTimeout(() => go({}, false), 500);
  const data = JSON.parse(sheet.querySelector("script#sheet-data")?.textContent ?? '{"findings": []}');
  // The default branch has no revisions to stay on, so the whole page follows it.
  firstCommit ??= data.commit;
  if (!sheet.dataset.head && data.commit && data.commit !== firstCommit) return location.reload();
  const source = data.source == null ? null : new Source(data.source);
  const articles = [...sheet.querySelectorAll(".pane > .doc")];
  const [article, sourceView] = ["[data-primary] > .doc", "[data-source]"].map((each) => sheet.querySelector(each));
  if (source && sourceView) source.draw(sourceView);
  shown = { ...data, source, article, articles, sourceView: source && sourceView, panes: sheet.querySelector("[data-panes]") };
  document.dispatchEvent(new CustomEvent("galley:sheet", { detail: shown }));
  findings.show(shown);
  findings.panel.hidden = !shown.panes;
  typeset(sheet);
  explainMarks();
  const showsChanges = article && shown.panes?.hasAttribute("data-to-fold");
  if (showsChanges) fold(articles);
  shown.panes?.removeAttribute("data-to-fold");
  stopLevelling = articles.length === 2 ? level(...articles) : null;
  if (article && shown.sourceView) linkSourceAndPage(shown);
  const marked = showsChanges || sheet.querySelector(".stepper") ? articleWithChanges() : null;
  const change = marked ? showFirstChange(marked) : article && source && markEdits(shown);
  if (change && !location.hash) holdInView(change);
  for (const link of document.querySelectorAll("[data-pages] a")) {
    link.ariaCurrent = link.dataset.path === data.path && (link.dataset.docname ?? "") === (data.docname ?? "") ? "page" : null;
  }
  if (shown.panes) prefetch(linkBeside(1));
}

/** The present address with some of its parameters changed. */
function addressWith(parameters) {
  const url = new URL(location.href);
  // These choose among one catalog's pages, and so do not carry over to another path.
  const cleared = parameters.path && parameters.path !== shown?.path ? { docname: null, line: null } : {};
  for (const [name, value] of Object.entries({ ...cleared, ...parameters })) {
    value ? url.searchParams.set(name, value) : url.searchParams.delete(name);
  }
  return url;
}

/** The label and the list of pages are one commit's, and so must the sheet be, whatever has been pushed since. */
function pinned(address) {
  const url = new URL(address);
  if (sheet.dataset.head) url.searchParams.set("revision", sheet.dataset.head);
  url.hash = "";
  return url;
}

const parametersOf = (link) => ({ path: link.dataset.path, docname: link.dataset.docname, line: null });

/** Not while the build goes on, since a sheet gains findings until it ends. */
function prefetch(link) {
  const isBuilt = document.querySelector("[data-progress]")?.dataset.status === "ready";
  if (link && isBuilt && !link.ariaCurrent) prefetchSheet(pinned(addressWith(parametersOf(link))));
}

/** Shows the sheet for the present address with some of its parameters changed. */
export async function go(parameters, remember = true) {
  clearTimeout(nextLook); // or it would undo the move that the reader has just asked for
  const url = addressWith(parameters);
  if (remember) url.hash = "";
  sheet.ariaBusy = "true";
  const request = (latestRequest = fetchSheet(pinned(url)));
  const html = await request;
  if (request !== latestRequest) return;
  if (html === null) return location.assign(url);
  if (remember) history.pushState(null, "", url);
  sheet.innerHTML = html;
  sheet.ariaBusy = null;
  mount();
}

function linkBeside(by) {
  const links = pageLinks();
  return links[links.findIndex((each) => each.ariaCurrent) + by];
}

function stepPage(by) {
  const link = linkBeside(by);
  link?.scrollIntoView({ block: "nearest" });
  link?.click();
}

function stepThroughChanges(by) {
  const article = articleWithChanges();
  const place = article && stepChange(article, by);
  const count = sheet.querySelector(".stepper output");
  if (place && count) count.textContent = say("{number} of {all}", { number: place.number, all: place.all });
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const step = target.closest("[data-step-change]")?.dataset.stepChange;
  if (step) stepThroughChanges(Number(step));
  const link = target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const anchor = link.closest(".doc") && link.getAttribute("href")?.match(/^#(.+)/)?.[1];
  if (link.dataset.path) go(parametersOf(link));
  else if (link.dataset.view) go({ view: link.dataset.view, path: new URL(link.href).searchParams.get("path") });
  // Both panes may have the same ids.
  else if (anchor) link.closest(".doc").querySelector(`#${CSS.escape(decodeURIComponent(anchor))}`)?.scrollIntoView();
  else return;
  event.preventDefault();
});
// The press comes a tenth of a second before the click.
document.addEventListener("pointerdown", ({ target }) => prefetch(target.closest("[data-pages] a[data-path]")));
/** Another commit or code PR, or another try, opens at the page and view that the reader is on. */
function keepPlace({ target }) {
  const leaving = target.closest("form[data-keeps-place], a[data-keeps-place]");
  if (!leaving) return;
  const attribute = leaving.matches("form") ? "action" : "href";
  const [url, here] = [new URL(leaving[attribute]), new URL(location.href)];
  for (const name of ["path", "docname", "view"]) if (here.searchParams.has(name)) url.searchParams.set(name, here.searchParams.get(name));
  // A link that differs from this address in nothing but a fragment would not load anything.
  if (attribute === "action") url.hash = here.hash;
  leaving[attribute] = url;
}
for (const kind of ["click", "submit"]) document.addEventListener(kind, keepPlace);
document.addEventListener("change", ({ target }) => target.dataset.parameter && go({ [target.dataset.parameter]: target.value }));
document.querySelector("[data-page-filter]")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.normalize("NFKC").trim().toLowerCase();
  for (const link of document.querySelectorAll("[data-pages] a")) {
    link.parentElement.hidden = !`${link.dataset.path} ${link.textContent}`.toLowerCase().includes(wanted);
  }
});
let address = location.search;
document.addEventListener("galley:sheet", () => (address = location.search));
addEventListener("popstate", () => address !== location.search && go({}, false));

const view = (index) => () => sheet.querySelectorAll(".tabs a")[index]?.click();
onKeys({
  j: () => findings.step(1),
  k: () => findings.step(-1),
  n: () => stepThroughChanges(1),
  p: () => stepThroughChanges(-1),
  "]": () => stepPage(1),
  "[": () => stepPage(-1),
  1: view(0),
  2: view(1),
  3: view(2),
  4: view(3),
  "?": () => document.querySelector("dialog[data-keys]").showModal(),
});

/** Puts a working tree's newer sheet in place of this one, scrolled as far if it is of the same page. */
function showSave(fresh, fetchedFor) {
  const [{ path }, scrolled] = [shown, shown.panes?.scrollTop];
  sheet.dataset.head = fresh.dataset.head;
  if (sheet.ariaBusy || fetchedFor !== location.search) return go({}, false); // the reader has moved on
  sheet.innerHTML = fresh.innerHTML;
  mount();
  if (scrolled && shown.path === path) shown.panes.scrollTop = scrolled;
}

/** Draws the list of pages and the notices again, leaving the reader where they are on the page. */
async function refreshFrame(badge) {
  const fetchedFor = location.search;
  forgetSheets();
  const fresh = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const freshBadge = fresh.querySelector("[data-progress]");
  if (!freshBadge || (!followsSaves && freshBadge.dataset.revision !== badge.dataset.revision)) return location.reload();
  for (const part of ["[data-progress]", ".notices", "[data-pages]", "[data-page-count]", "[data-extras]", ".downloads"]) {
    document.querySelector(part)?.replaceWith(fresh.querySelector(part));
  }
  if (followsSaves) showSave(fresh.querySelector("main[data-sheet]"), fetchedFor);
  else if (fresh.querySelector("script#sheet-data")?.textContent !== sheet.querySelector("script#sheet-data")?.textContent) go({}, false);
  document.dispatchEvent(new CustomEvent("galley:pages"));
  if (!sheet.ariaBusy) prefetch(linkBeside(1));
  watch();
}

function watch() {
  const badge = document.querySelector("[data-progress]");
  if (badge) follow(badge, (newer) => (newer && !followsSaves ? (document.querySelector("[data-newer]").hidden = false) : refreshFrame(badge)));
}

// Every module of the page has run by then, so each hears of the first sheet too.
document.addEventListener("DOMContentLoaded", () => {
  mount();
  document.querySelector("[data-pages] [aria-current]")?.scrollIntoView({ block: "nearest" });
  watch();
});
