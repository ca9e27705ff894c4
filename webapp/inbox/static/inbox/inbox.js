// The inbox's keys, and keeping its list fresh. The row that has the focus is the one that keys act on.
import { onKeys } from "../galley/dom.js";
import { watch } from "../galley/events.js";
import { chooseReviewers, toggleMyself } from "./assigning.js";
import { keepPlace, lastPlace } from "./place.js";

const REST_MS = 1000; // between two looks, since a busy project changes all the time
const rows = () => [...document.querySelectorAll("tr[data-pr]")];
const focusedRow = () => document.activeElement.closest("tr[data-pr]");
const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
const follow = (selector, index = 0) => document.querySelectorAll(selector)[index]?.click();
const search = document.querySelector("input[name=q]");
let [asked, drawn] = [0, ""];
// A row moves up as its preview starts, while this page is still being left. The place stays where it was.
let beingOpened;

function focusRow(index, options = {}) {
  const all = rows();
  all[Math.max(0, Math.min(index, all.length - 1))]?.querySelector("a").focus(options);
}

const indexOf = (pr) => rows().findIndex((row) => row.dataset.pr === pr);
const step = (by) => focusRow(focusedRow() ? rows().indexOf(focusedRow()) + by : 0);

/** Back on the same pull request or, if it has left the list, on the one that took its place. */
function returnToRow(options) {
  const { search: query, pr, index } = lastPlace(location.pathname);
  focusRow(query !== location.search ? 0 : indexOf(pr) < 0 ? index : indexOf(pr), options);
}

/** After a review the same position holds the next one to do, since what is done moves down or out. */
function resume() {
  const { search: query, index } = lastPlace(location.pathname);
  focusRow(query === location.search ? index : 0);
}

async function refresh() {
  if (document.hidden) return;
  const number = ++asked;
  const html = await fetch(location.href).then((response) => (response.ok ? response.text() : ""), () => "");
  const fresh = liveParts(new DOMParser().parseFromString(html, "text/html"));
  const text = fresh.map((part) => part.innerHTML).join("");
  if (number !== asked || !fresh.length || text === drawn) return;
  drawn = text;
  const hadFocus = focusedRow();
  liveParts(document).forEach((part, index) => part.isEqualNode(fresh[index]) || part.replaceWith(fresh[index]));
  if (hadFocus && !focusedRow()) returnToRow({ preventScroll: true });
}

async function assignMyself() {
  const problem = await toggleMyself(focusedRow());
  Object.assign(document.querySelector("[data-problem]"), { textContent: problem, hidden: !problem });
}

const showKeys = () => document.querySelector("dialog[data-keys]").showModal();

document.addEventListener("focusin", () => {
  const row = focusedRow();
  if (!row || row.dataset.pr === beingOpened) return;
  beingOpened = undefined;
  keepPlace(location.pathname, { search: location.search, pr: row.dataset.pr, index: rows().indexOf(row) });
});
document.addEventListener("click", ({ target }) => {
  beingOpened = target.closest("a")?.closest("tr[data-pr]")?.dataset.pr;
  if (target.matches("[data-assign]")) chooseReviewers(target.closest("tr"));
  if (target.closest("[data-show-keys]")) showKeys();
});
document.addEventListener("galley:assigned", refresh);
// The row that a dialog would give the focus back to may have been replaced meanwhile.
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => returnToRow());
search.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  returnToRow();
});

onKeys({
  j: () => step(1),
  k: () => step(-1),
  o: () => focusedRow()?.querySelector("a").click(),
  a: () => chooseReviewers(focusedRow()),
  m: assignMyself,
  "/": () => (search.focus(), search.select()),
  "]": () => follow("a[rel=next]"),
  "[": () => follow("a[rel=prev]"),
  "?": showKeys,
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6].map((index) => [index + 1, () => follow(".inbox-views a", index)])),
});
resume();
watch(`inbox:${document.querySelector("[data-inbox]").dataset.inbox}`, async () => {
  await refresh();
  await new Promise((rested) => setTimeout(rested, REST_MS));
});
