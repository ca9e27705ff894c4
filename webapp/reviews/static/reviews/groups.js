// A large change's list of pages: the exceptions, and then one page of each group that has the same kind of edit.
import { h, onKeys } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { go } from "../galley/workspace.js";
import { setViewed, viewedPaths } from "./overview.js";
import { ask, place, viewer } from "./state.js";

const SEVERITIES = ["error", "warning", "hint"];
const opened = new Set(); // the first paths of the groups that are unfolded
let grouping;
let sections = [];

const pageList = () => document.querySelector("[data-pages]");
const CONTEXT = 10; // characters on each side of a sample
const linkOf = (item) => item.querySelector("a[data-path]");
const pathOf = (item) => linkOf(item).dataset.path;
const countOf = (item, severity) => Number(item.querySelector(`.count.${severity}`)?.textContent ?? 0);

function sampleOf({ before, removed, added, after }) {
  if (!removed && !added) return h("span", { class: "edit-sample muted" }, say("File mode"));
  const visible = (text) => (text.trim() ? text.replaceAll("\n", " ↵ ") : text.replaceAll(" ", "␣").replaceAll("\t", "⇥").replaceAll("\n", "↵"));
  const [leading, trailing] = [[...before.trimStart()], [...after]];
  const start = (leading.length > CONTEXT ? "…" : "") + leading.slice(-CONTEXT).join("");
  const end = trailing.slice(0, CONTEXT).join("") + (trailing.length > CONTEXT ? "…" : "");
  return h("span", { class: "edit-sample mono" }, start, removed && h("del", {}, visible(removed)), added && h("ins", {}, visible(added)), end);
}

async function markViewed(paths, viewed) {
  await setViewed(paths, viewed);
  update();
}

function groupSection({ paths, examples, samples }, itemsOf, title) {
  const items = paths.flatMap(itemsOf);
  const shown = paths.slice(0, examples).map((path) => itemsOf(path)[0]);
  const name = title ?? say("{count} page with this edit", { plural: "{count} pages with edits like this", count: items.length });
  const toggle = h("button", { type: "button", class: "group-toggle" }, h("span", { class: "grow" }, name));
  toggle.onclick = () => {
    opened.delete(paths[0]) || opened.add(paths[0]);
    update();
  };
  const label = say("Mark these {count} pages as viewed", { count: items.length });
  const box = viewer.id ? h("input", { type: "checkbox", title: label, "aria-label": label }) : null;
  box?.addEventListener("change", () => markViewed(paths, box.checked));
  const counts = h("span", { class: "counts" });
  const head = h("li", { class: "group-head" }, h("div", { class: "row" }, toggle, counts, box), samples.map(sampleOf));
  for (const item of items) item.classList.add("in-group");
  return { head, items, shown, paths, toggle, box, counts };
}

function plainSection(title, items) {
  return { head: h("li", { class: "group-head" }, h("b", {}, title), " ", h("span", { class: "muted" }, items.length)), items };
}

function arrange() {
  const all = [...pageList().children].filter(linkOf);
  const byPath = Map.groupBy(all, pathOf);
  const itemsOf = (path) => byPath.get(path) ?? [];
  const exceptions = grouping.exceptions.flatMap(({ path, samples }) => {
    for (const item of itemsOf(path)) {
      for (const old of item.querySelectorAll(".edit-sample")) old.remove();
      linkOf(item).append(...samples.map(sampleOf));
    }
    return itemsOf(path);
  });
  sections = [plainSection(say("Exceptions"), exceptions), ...grouping.groups.map((group) => groupSection(group, itemsOf))];
  const listed = new Set(sections.flatMap(({ items }) => items));
  const affected = [...new Set(all.filter((item) => !listed.has(item)).map(pathOf))];
  const title = say("{count} page affected, not edited", { plural: "{count} pages affected, not edited", count: all.length - listed.size });
  sections.push(groupSection({ paths: affected, examples: 1, samples: [] }, (path) => itemsOf(path).filter((item) => !listed.has(item)), title));
  sections = sections.filter(({ items }) => items.length);
  pageList().replaceChildren(...sections.flatMap(({ head, items }) => [head, ...items]));
  pageList().parentElement.classList.add("grouped");
  update();
}

/** A folded group shows its examples, the page that is open, and any page with a new error or an open thread. */
function update() {
  const isFiltered = Boolean(document.querySelector("input[data-page-filter]")?.value.trim());
  const viewed = viewedPaths();
  for (const { head, items, shown, paths, toggle, box, counts } of sections) {
    const isOpen = !paths || opened.has(paths[0]);
    const standsOut = (item) => shown.includes(item) || linkOf(item).ariaCurrent || countOf(item, "error") || countOf(item, "threads");
    if (!isFiltered) for (const item of items) item.hidden = !isOpen && !standsOut(item);
    head.hidden = isFiltered;
    if (!paths) continue;
    toggle.ariaExpanded = String(isOpen);
    const totals = SEVERITIES.map((severity) => [severity, items.reduce((sum, item) => sum + countOf(item, severity), 0)]);
    counts.replaceChildren(...totals.filter(([, total]) => total).map(([severity, total]) => h("span", { class: `count ${severity}` }, total)));
    const seen = paths.filter((path) => viewed.has(path)).length;
    if (box) Object.assign(box, { checked: seen === paths.length, indeterminate: seen > 0 && seen < paths.length });
  }
}

async function load() {
  const answer = await ask("GET", `/groups?revision=${place.revision}`).catch((error) => error);
  return answer.code === "busy" ? load() : answer;
}

async function start() {
  let hasActed = false;
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, () => (hasActed = true), { once: true, passive: true });
  const answer = await load();
  if (!answer.groups?.length) return;
  grouping = answer;
  arrange();
  const url = new URL(location.href);
  const [first] = sections[0].items;
  if (!hasActed && !url.hash && !url.searchParams.has("path")) {
    for (const [name, value] of new URL(linkOf(first).href).searchParams) url.searchParams.set(name, value);
    history.replaceState(null, "", url);
    await go({}, false);
  }
  const current = pageList().querySelector("[aria-current]");
  if (current === linkOf(first)) pageList().parentElement.scrollTop = 0;
  else current?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("galley:sheet", start, { once: true });
// The open page is marked in the list just after this event.
document.addEventListener("galley:sheet", () => queueMicrotask(update));
document.addEventListener("galley:review", () => queueMicrotask(update));
document.addEventListener("galley:pages", () => grouping && arrange());
document.addEventListener("input", ({ target }) => target.matches("[data-page-filter]") && update());
onKeys({ V: () => sections.find(({ items }) => items.some((item) => linkOf(item).ariaCurrent))?.box?.click() });
