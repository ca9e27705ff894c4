// Marks the passages that the source has changed since they were translated, and says what changed.
// They are asked for after the page is shown, so that reading the history never delays it.
import { h } from "./dom.js";
import { RenderedPage } from "./locate.js";
import { say } from "./say.js";

const CONTEXT = 24; // characters of unchanged text on each side of an edit, in the list
const GAP = 6;
const RETRY_MS = 1000;
const KINDS = {
  edited: say("Changed in the source since it was translated"),
  added: say("Added to the source since the page was translated"),
  removed: say("Removed from the source since it was translated"),
};
const panel = h("details", { class: "stale-list", open: true, hidden: true });
const card = h("div", { class: "stale-card", popover: "auto" });
const address = document.querySelector("script[data-stale]").dataset.stale;
let asking;

function wordsOf(diff, shorten = false) {
  return diff.map(([kind, text], at) => {
    if (kind !== "same") return h(kind === "added" ? "ins" : "del", {}, text);
    const characters = [...text];
    const [head, tail] = [at > 0 ? characters.slice(0, CONTEXT) : [], at < diff.length - 1 ? characters.slice(-CONTEXT) : []];
    return shorten && head.length + tail.length < characters.length ? `${head.join("").replace(/ \w+$/, "")}…${tail.join("").replace(/^\w+ /, "")}` : text;
  });
}

function explain(passage, anchor) {
  const { id, date, subject, url } = passage.commit;
  const commit = id ? [h(url ? "a" : "span", { class: "mono", href: url, target: url && "_blank" }, id.slice(0, 7)), ` · ${date} · ${subject}`] : say("Not committed yet");
  card.replaceChildren(h("b", {}, KINDS[passage.kind]), h("p", { class: "stale-diff", dir: "auto" }, wordsOf(passage.diff)), h("p", { class: "muted" }, commit));
  card.showPopover();
  const place = anchor.getBoundingClientRect();
  const below = Math.min(place.bottom + GAP, innerHeight - card.offsetHeight - GAP);
  const above = place.top - GAP - card.offsetHeight;
  card.style.top = `${Math.max(below > place.bottom || above < 0 ? below : above, GAP)}px`;
  card.style.left = `${Math.max(Math.min(place.left, innerWidth - card.offsetWidth - GAP), GAP)}px`;
}

/** The innermost blocks that stand on some lines of a page's source. */
function blocksOn(page, lines) {
  if (!page || !lines) return [];
  const [first, last] = lines;
  const found = [first, ...page.lines.filter((line) => first < line && line <= last)].flatMap((line) => page.blocksAt(line));
  const blocks = found.flatMap((each) => each.closest("[data-pair], [data-alone]") ?? each.querySelector("[data-pair], [data-alone]") ?? each);
  return [...new Set(blocks)];
}

function mark(passage, pages) {
  const sides = [blocksOn(pages[0], passage.lines), blocksOn(pages[1], passage.translationLines)];
  for (const blocks of sides.filter((each) => each.length)) {
    for (const block of blocks) block.classList.add("stale");
    // It has no text, so quotes and selections are as they were.
    const flag = h("button", { type: "button", class: "stale-flag", title: KINDS[passage.kind], "aria-label": KINDS[passage.kind] });
    flag.onclick = () => explain(passage, blocks[0]);
    (blocks[0].cells?.[0] ?? blocks[0]).append(flag);
  }
  const [first] = sides.flat();
  const button = h("button", { type: "button" }, h("span", { class: "stale-diff", dir: "auto" }, wordsOf(passage.diff, true)));
  button.onclick = () => {
    first?.scrollIntoView({ block: "center" });
    explain(passage, first ?? button);
  };
  return h("li", {}, button);
}

async function fetchStale(query, signal) {
  const response = await fetch(`${address}&${query}`, { signal, priority: "low" });
  if (response.status === 202) return new Promise((resolve) => setTimeout(resolve, RETRY_MS)).then(() => fetchStale(query, signal));
  return response.ok ? response.json() : { passages: [] };
}

async function show({ view, articles }) {
  asking?.abort();
  panel.hidden = true;
  card.hidePopover();
  const panes = articles.map((article) => article.parentElement);
  const paths = panes.map((pane) => pane.dataset.path);
  if (view !== "languages" || panes.length < 2 || panes.some((pane) => "generated" in pane.dataset || pane.dataset.path.endsWith(".po"))) return;
  asking = new AbortController();
  const query = new URLSearchParams({ path: paths[0], beside: paths[1], revision: document.querySelector("main[data-sheet]").dataset.head ?? "" });
  const { source, translation, passages } = await fetchStale(query, asking.signal).catch(() => ({ passages: [] }));
  if (!passages.length || !articles[0].isConnected) return;
  const pages = [source, translation].map((path) => new RenderedPage(articles[paths.indexOf(path)], null));
  const title = h("summary", { class: "side-title" }, say("Stale passages"), " ", h("span", { class: "muted" }, passages.length));
  panel.replaceChildren(title, h("ul", {}, passages.map((each) => mark(each, pages))));
  panel.hidden = false;
  if (location.hash === "#stale") panel.querySelector("button").click();
}

document.querySelector("[data-findings]").before(panel);
document.body.append(card);
document.addEventListener("galley:sheet", ({ detail }) => show(detail));
document.addEventListener("wheel", ({ target }) => card.contains(target) || card.hidePopover(), { passive: true });
