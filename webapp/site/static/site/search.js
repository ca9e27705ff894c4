// Titles and API names are matched here, at each key. The server's full-text results follow.
import { h, onKeys } from "../galley/dom.js";
import { say } from "../galley/say.js";

const MOST_RESULTS = 20;
const TITLES_AHEAD_OF_TEXT = 2;
const TYPING_PAUSE = 150;
const search = document.querySelector("[data-search]");
const [input, results] = search.querySelectorAll(":scope > *");
const root = search.dataset.search;
const plain = (text) => text.normalize("NFKC").toLowerCase();
let pages;
let latest = 0;
let answered; // the query whose full results are shown

function loadTitles() {
  pages ??= fetch(`${root}search-list.json`)
    .then((response) => response.json())
    .then((answer) => answer.pages.map(([docname, title, api]) => ({ docname, title, api, text: plain(`${title} ${api}`) })))
    .catch(() => ((pages = null), []));
  return pages;
}

/** Lower is better: the whole name, then its last part, then the shortest that holds it. */
function rank({ title, api, text }, wanted) {
  const names = [title, ...api.split(" ")].map(plain);
  const exact = names.includes(wanted) ? 0 : names.some((name) => name.endsWith(`.${wanted}`)) ? 1 : 2;
  return exact * 1000 + (api ? 0 : 500) + text.length;
}

async function inTitles(query) {
  const wanted = plain(query);
  const terms = wanted.split(/\s+/);
  const found = (await loadTitles()).filter(({ text }) => terms.every((term) => text.includes(term)));
  const ranked = found.map((page) => [rank(page, wanted), page]).sort((a, b) => a[0] - b[0]);
  return ranked.slice(0, MOST_RESULTS).map(([, { docname, title, api }]) => {
    const url = `${root}${docname.split("/").map(encodeURIComponent).join("/")}.html`;
    return { url, docname, title, api: api.split(" ")[0] };
  });
}

/** The server answers 202, after a few seconds, for as long as it is indexing. */
async function inText(query, isWanted) {
  while (isWanted()) {
    const response = await fetch(`${root}search.json?q=${encodeURIComponent(query)}`);
    const answer = await response.json();
    if (response.status !== 202) return answer.results;
  }
  return [];
}

function link({ url, docname, title, api, excerpt }) {
  // The browser scrolls to the words of a text fragment, and marks them.
  const words = excerpt?.match && !url.includes("#") ? `#:~:text=${encodeURIComponent(excerpt.match).replaceAll("-", "%2D")}` : "";
  const quoted = excerpt && h("small", { class: "excerpt" }, excerpt.before, excerpt.match && h("mark", {}, excerpt.match), excerpt.after);
  return h("a", { href: url + words }, h("b", {}, title), h("small", { class: "where" }, api || docname), quoted);
}

function show(found, remark) {
  const focused = results.querySelector("a:focus")?.pathname;
  results.replaceChildren(...found.slice(0, MOST_RESULTS).map(link), remark ? h("p", { class: "muted", role: "status" }, remark) : "");
  if (focused) ([...results.querySelectorAll("a")].find((each) => each.pathname === focused) ?? input).focus();
}

/** An API that the query names comes first, and then the best titles. */
function merged(titles, texts) {
  const named = texts.filter(({ url }) => url.includes("#"));
  const all = [...named, ...titles.slice(0, TITLES_AHEAD_OF_TEXT), ...texts, ...titles];
  const docnames = new Set(all.map(({ docname }) => docname));
  return [...docnames].map((docname) => [...texts, ...titles].find((each) => each.docname === docname));
}

/** With `opening`, it goes to the first result as soon as there is one. */
async function find({ pause = 0, opening = false } = {}) {
  const [query, turn] = [input.value.trim(), ++latest];
  const isWanted = () => turn === latest;
  results.hidden = !query;
  const titles = await inTitles(query);
  if (!query || !isWanted()) return;
  answered = null;
  show(titles, say("Searching the text…"));
  if (!(opening && titles.length)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const texts = await inText(query, isWanted).catch(() => null);
    if (!isWanted()) return;
    const found = merged(titles, texts ?? []);
    answered = texts && query;
    show(found, texts ? !found.length && say("No page matches.") : say("The text could not be searched. Try again shortly."));
  }
  if (opening) results.querySelector("a")?.click();
}

input.addEventListener("focus", () => find());
input.addEventListener("focus", () => fetch(`${root}search.json`).catch(() => {}), { once: true }); // starts the indexing
input.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || find({ pause: TYPING_PAUSE }));
input.addEventListener("compositionend", () => find());
search.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const stops = [input, ...results.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
  if (event.key === "Escape") results.hidden = true;
  if (event.key !== "Enter" || event.target !== input) return;
  if (answered === input.value.trim()) stops[1]?.click();
  else find({ opening: true });
});
document.addEventListener("click", ({ target }) => search.contains(target) || (results.hidden = true));
onKeys({ "/": () => input.focus() });
