// The review as a whole: open threads, verdicts, viewed pages, and what is new since last time.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { go } from "../galley/workspace.js";
import { button, markdown, whereabouts } from "./card.js";
import { sendWith } from "./composer.js";
import { place, review, viewer, write } from "./state.js";
import { inReadingOrder, shownPath, visit } from "./threads.js";
import { forget, keep, kept, nonce } from "./unsent.js";

const VERDICTS = {
  approve: [say("Approved"), "ready"],
  request_changes: [say("Changes requested"), "failed"],
  comment: [say("Commented"), ""],
};
const panel = document.querySelector("[data-review]");
const finishing = document.querySelector("dialog[data-finish]");
const part = (name) => panel.querySelector(`[data-part=${name}]`);
const pageLinks = () => [...document.querySelectorAll("[data-pages] a")];
export const attempt = (...request) => write(...request).then(() => "", (error) => error.message).then((text) => (part("alert").textContent = text));

/** Keeps the focus at the same place in the list. */
function fill(name, items) {
  const list = part(name);
  const focused = [...list.children].findIndex((each) => each.contains(document.activeElement));
  list.replaceChildren(...items);
  list.children[Math.min(focused, items.length - 1)]?.querySelector("button")?.focus();
  const folder = list.closest("[data-folder]");
  if (!folder) return;
  folder.hidden = !items.length;
  folder.querySelector("[data-count]").textContent = items.length;
}

function threadItem(thread) {
  const [first] = thread.comments;
  const gist = markdown(first.html).textContent.trim().slice(0, 200) || say("Suggested change");
  const more = [thread.comments.length > 1 && `+${thread.comments.length - 1}`, thread.outdated && say("outdated")];
  const where = [whereabouts(thread).text, ...more.filter(Boolean)].join(" · ");
  const lines = [h("span", { class: "grow" }, h("b", {}, first.author), " ", gist), h("span", { class: "grow muted" }, where)];
  return h("li", {}, button(lines, () => visit(thread.id), { class: "thread-link" }));
}

function reviewItem(each) {
  const [[name, tone], head] = [VERDICTS[each.verdict], each.revision.slice(0, 7)];
  const commit = each.outdated ? say("On {head}, outdated", { head }) : say("On {head}", { head });
  const verdict = h("div", { class: "row" }, h("b", { class: "grow" }, each.author), h("span", { class: `status ${each.outdated ? "" : tone}` }, name));
  const item = h("li", {}, verdict, (each.outdated || each.revision !== place.revision) && h("p", { class: "muted" }, commit), markdown(each.html));
  // Other parts of Galley may add to it.
  document.dispatchEvent(new CustomEvent("galley:review-item", { detail: { review: each, item } }));
  return item;
}

function dismissalItem({ id, path, line, message, reason, author }) {
  const restore = viewer.canReview && button(say("Restore"), () => attempt("DELETE", `/dismissals/${id}`));
  const where = h("span", { class: "mono muted grow", title: path }, `${path.split("/").at(-1)}:${line}`);
  return h("li", {}, h("div", { class: "row" }, where, restore), h("s", { class: "muted" }, message), h("p", {}, h("b", {}, author), " ", reason));
}

export function showSinceLastReview() {
  const since = review.since_last_review;
  if (!since?.pages.length) return;
  const next = since.pages[(since.pages.indexOf(shownPath()) + (location.search.includes("against=") ? 1 : 0)) % since.pages.length];
  go({ path: next ?? since.pages[0], view: "versions", against: since.revision.slice(0, 12) });
}

function drawSince() {
  const count = review.since_last_review?.pages.length;
  const changed = say("{count} page changed since your last review", { plural: "{count} pages changed since your last review", count });
  const same = say("No page has changed since your last review.");
  part("since").hidden = count === undefined;
  part("since").replaceChildren(count ? button(changed, showSinceLastReview, { class: "link" }) : same);
}

const unansweredTicks = new Set();

/** With the ticks that are on their way, or news of anything else would undo them for a moment. */
export function viewedPaths() {
  const all = new Set(review.viewed);
  for (const { paths, viewed } of unansweredTicks) for (const path of paths) viewed ? all.add(path) : all.delete(path);
  return all;
}

export async function setViewed(paths, viewed) {
  const tick = { paths, viewed };
  unansweredTicks.add(tick);
  await attempt("PUT", "/viewed", tick);
  unansweredTicks.delete(tick);
  decoratePages();
}

export function decoratePages() {
  const open = Map.groupBy(review.threads.filter((each) => !each.resolved), (each) => each.page);
  const dismissed = Map.groupBy(review.dismissed.filter((each) => each.new), (each) => `${each.path} ${each.severity}`);
  const [viewed, changed] = [viewedPaths(), new Set(review.since_last_review?.pages)];
  for (const link of pageLinks()) {
    const { path } = link.dataset;
    for (const count of link.querySelectorAll(".count:not(.review-badge)")) {
      count.dataset.all ??= count.textContent;
      count.textContent = String(Math.max(Number(count.dataset.all) - (dismissed.get(`${path} ${count.classList[1]}`)?.length ?? 0), 0));
      count.hidden = count.textContent === "0";
    }
    const badge = (kind, text, title) => h("span", { class: `count review-badge ${kind}`, title, role: "img", "aria-label": title }, text);
    const threads = open.get(path)?.length;
    open.delete(path); // a catalog's threads are counted once, on the first of its pages
    const badges = [
      threads && badge("threads", threads, say("Open threads: {threads}", { threads })),
      changed.has(path) && !viewed.has(path) && badge("changed", "↻", say("Changed since your last review")),
      viewed.has(path) && badge("viewed", "✓", say("Viewed")),
    ];
    for (const old of link.querySelectorAll(".review-badge")) old.remove();
    link.querySelector(".counts").append(...badges.filter(Boolean));
  }
  const box = document.querySelector("[data-viewed]");
  if (box) box.checked = viewed.has(shownPath());
}

export function drawOverview() {
  const threads = inReadingOrder(review.threads);
  const open = threads.filter((each) => !each.resolved);
  part("count").textContent = open.length;
  part("none").hidden = threads.length > 0;
  fill("open", open.map(threadItem));
  fill("resolved", threads.filter((each) => each.resolved).map(threadItem));
  fill("reviews", review.reviews.toReversed().map(reviewItem));
  fill("dismissed", review.dismissed.map(dismissalItem));
  drawSince();
  decoratePages();
  if (finishing) finishing.querySelector("[data-outdated]").hidden = !review.outdated;
}

export function finish() {
  if (!finishing) return;
  const [open, pages] = [review.threads.filter((each) => !each.resolved).length, pageLinks().length];
  finishing.querySelector("[data-tally]").textContent = say("Pages viewed: {viewed} of {pages}. Open threads: {open}.", { viewed: review.viewed.length, pages, open });
  finishing.showModal();
}

if (finishing) {
  const form = finishing.querySelector("form");
  const { body, verdict } = form.elements;
  // A verdict is about the commit that was read, so it is never offered again on another.
  const slot = `verdict:${place.revision}`;
  let choice = kept(slot) ?? { verdict: "comment", nonce: nonce() };
  body.value = kept("summary") ?? "";
  if (viewer.canReview) verdict.value = choice.verdict;
  const save = () => {
    keep("summary", body.value);
    keep(slot, Object.assign(choice, { verdict: verdict.value }));
  };
  form.addEventListener("input", save);
  sendWith(form, async () => {
    save();
    await write("POST", "/reviews", { ...choice, body: body.value });
    for (const each of ["summary", slot]) forget(each);
    choice = { nonce: nonce() };
    form.reset();
    finishing.close();
  });
  document.querySelector("[data-finish-review]").addEventListener("click", finish);
}
// The list of pages shrinks as the review's lists fill, which must not hide the page that is open.
new ResizeObserver(([{ target: list }]) => {
  const below = list.querySelector("[aria-current]")?.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom;
  if (below > 0) list.scrollTop += below;
}).observe(document.querySelector(".pages"));
document.addEventListener("click", ({ target }) => target.matches("dialog [data-close]") && target.closest("dialog").close());
document.addEventListener("change", ({ target }) => target.matches("[data-viewed]") && setViewed([shownPath()], target.checked));
