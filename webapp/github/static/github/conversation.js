// GitHub's conversation tab and review summaries, in the side bar under the threads.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { markdown } from "../reviews/card.js";
import { ask } from "../reviews/state.js";

const DATES = new Intl.DateTimeFormat(document.documentElement.lang, { month: "short", day: "numeric" });
const VERDICTS = {
  approve: [say("Approved"), "ready"],
  request_changes: [say("Changes requested"), "failed"],
  comment: [say("Commented"), ""],
  dismissed: [say("Dismissed", { context: "a review" }), ""],
};
const panel = document.querySelector("[data-conversation]");
let [asked, drawn] = [0, ""];

function item({ id, author, by_bot, html, url, created_at, verdict, revision, outdated }) {
  const written = new Date(created_at);
  const time = h("a", { class: "muted", href: url || null, target: "_blank", rel: "noopener", title: written.toLocaleString() }, DATES.format(written));
  const status = verdict && h("span", { class: `status ${outdated ? "" : VERDICTS[verdict][1]}` }, VERDICTS[verdict][0]);
  const commit = outdated && h("p", { class: "muted" }, say("On {head}, outdated", { head: revision.slice(0, 7) }));
  // Bots write long reports, which would push what people said out of sight.
  const body = by_bot && html ? h("details", {}, h("summary", { class: "muted" }, say("Show")), markdown(html)) : markdown(html);
  return h("li", { id: `conversation-${id}`, tabindex: "-1" }, h("div", { class: "row" }, h("b", { class: "grow" }, author), status, time), commit, body);
}

function showLinked() {
  const linked = /^#conversation-\d+$/.test(location.hash) && panel.querySelector(location.hash);
  if (!linked) return;
  panel.open = true;
  linked.focus();
}

document.addEventListener("galley:review", async () => {
  const number = ++asked;
  const entries = await ask("GET", "/github/conversation").catch(() => null); // the next change asks again
  if (!entries || number !== asked || JSON.stringify(entries) === drawn) return;
  const isFirst = !drawn;
  drawn = JSON.stringify(entries);
  panel.hidden = !entries.length;
  panel.querySelector("[data-count]").textContent = entries.length;
  panel.querySelector("ul").replaceChildren(...entries.toReversed().map(item));
  if (isFirst) showLinked();
});
addEventListener("hashchange", showLinked);
