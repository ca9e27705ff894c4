// A suggested replacement: as a diff of the source, and as the page would show it.
import { h } from "../galley/dom.js";
import { typeset } from "../galley/math.js";
import { say } from "../galley/say.js";
import { ask } from "./state.js";

const renderings = new Map();
const fillers = new WeakMap();
// Rendering is a worker's time, so it waits until the card is seen.
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((each) => each.isIntersecting)) {
    watcher.unobserve(target);
    fillers.get(target)();
  }
});

function sourceDiff(replaces, suggestion) {
  const [old, fresh] = [[...replaces], [...suggestion.replace(/\n$/, "")]];
  const shorter = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === fresh[start]) start++;
  while (start + end < shorter && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const row = (tag, all) => {
    const [before, middle, after] = [[0, start], [start, all.length - end], [all.length - end]].map((part) => all.slice(...part).join(""));
    return h("span", {}, before, h(tag, {}, middle), after);
  };
  return h("div", { class: "fix-preview mono" }, row("del", old), suggestion && row("ins", fresh));
}

function rendered(comment) {
  const view = h("div", { class: "doc suggestion-page" }, h("p", { class: "muted" }, say("Rendering…")));
  const key = `${comment.id} ${comment.suggestion}`;
  fillers.set(view, async () => {
    if (!renderings.has(key)) renderings.set(key, ask("GET", `/comments/${comment.id}/rendered`));
    try {
      view.innerHTML = (await renderings.get(key)).html; // it has passed the same allow-list as every page
      if (!view.firstChild) view.append(h("p", { class: "muted" }, say("The page would look the same.")));
      typeset(view);
    } catch (error) {
      renderings.delete(key);
      view.replaceChildren(h("p", { class: "muted" }, error.message));
    }
  });
  watcher.observe(view);
  return view;
}

export function suggestionView(comment, thread) {
  const stale = comment.replaces !== thread.source;
  const title = h("p", { class: "caption" }, stale ? say("Suggested for these lines as they were") : say("Suggested change"));
  const asPage = h("p", { class: "caption" }, say("On the page"));
  return h("div", { class: "suggestion" }, title, sourceDiff(comment.replaces, comment.suggestion), asPage, rendered(comment));
}
