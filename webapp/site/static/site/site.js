// Search by title and API name, the sidebar, and formulas.
import { h, onKeys } from "../galley/dom.js";
import { typeset } from "../galley/math.js";
import { say } from "../galley/say.js";

const MOST_RESULTS = 20;
const search = document.querySelector("[data-search]");
const [input, results] = search.querySelectorAll(":scope > *");
const sidebar = document.querySelector("nav.sidebar");
const plain = (text) => text.normalize("NFKC").toLowerCase();
let pages;

function load() {
  pages ??= fetch(`${search.dataset.search}search-list.json`)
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

async function find() {
  const all = await load();
  const wanted = plain(input.value).trim();
  const terms = wanted.split(/\s+/);
  const found = all.filter(({ text }) => wanted && terms.every((term) => text.includes(term)));
  const ranked = found.map((page) => [rank(page, wanted), page]).sort((a, b) => a[0] - b[0]);
  const links = ranked.slice(0, MOST_RESULTS).map(([, { docname, title, api }]) => {
    const href = `${search.dataset.search}${docname.split("/").map(encodeURIComponent).join("/")}.html`;
    return h("a", { href }, title, h("small", {}, api.split(" ")[0] || docname));
  });
  results.replaceChildren(...(links.length ? links : [h("p", { class: "muted" }, say("No page matches."))]));
  results.hidden = !wanted;
}

input.addEventListener("focus", find);
input.addEventListener("input", find);
search.addEventListener("keydown", async (event) => {
  if (event.isComposing) return;
  const stops = [input, ...results.querySelectorAll("a")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
  if (event.key === "Escape") results.hidden = true;
  if (event.key === "Enter" && event.target === input) find().then(() => results.querySelector("a")?.click());
});
document.addEventListener("click", ({ target }) => search.contains(target) || (results.hidden = true));
document.querySelector("[data-show-sidebar]").addEventListener("click", ({ currentTarget }) => {
  currentTarget.ariaExpanded = String(sidebar.classList.toggle("shown"));
});
onKeys({ "/": () => input.focus() });

const current = sidebar.querySelector("[aria-current]");
if (current) sidebar.scrollTop = current.getBoundingClientRect().top - sidebar.getBoundingClientRect().top - sidebar.clientHeight / 3;
typeset(document.querySelector("main"));
