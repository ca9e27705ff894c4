// Under each comment and verdict: whether it has reached GitHub.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { write } from "../reviews/state.js";
import { allowLink } from "./allow.js";

const STATES = {
  held: say("Goes to GitHub when the review is submitted"),
  "awaiting-thread": say("Goes to GitHub after the comment it answers"),
  "not-sent": say("Not on GitHub"),
  sending: say("Sending to GitHub…"),
  unauthorized: say("Not on GitHub until its author allows it."),
  failed: say("Not delivered."),
  delivered: say("✓ On GitHub"),
  "as-comment": say("On GitHub as a comment."),
  "in-summary": say("✓ On GitHub, in the review's summary"),
  "edited-since": say("GitHub has the text from before this edit"),
  imported: say("From GitHub"),
  removed: say("Deleted on GitHub"),
};

const RESOLVING = {
  sending: [say("Resolving on GitHub…"), say("Reopening on GitHub…")],
  stuck: [say("Still open on GitHub."), say("Still resolved on GitHub.")],
};
const UNDER_WAY = ["sending", "unauthorized", "failed"];

const mark = (state, ...content) => h("p", { class: "github-delivery", "data-state": state }, content);

function label({ state, url }) {
  const arrived = url && ![...UNDER_WAY, "removed"].includes(state);
  return arrived ? h("a", { href: url, target: "_blank", rel: "noopener" }, STATES[state]) : STATES[state];
}

function resolvingMark(thread, { resolving, error }) {
  const words = RESOLVING[resolving === "sending" ? "sending" : "stuck"][thread.resolved ? 0 : 1];
  const why = resolving === "refused" ? say("GitHub refused the change.") : error;
  const allow = resolving === "unauthorized" && thread.can_resolve && [" ", allowLink(`#thread-${thread.id}`)];
  return mark(resolving === "sending" ? "resolving" : "not-resolved", words, why && ` ${why}`, allow);
}

document.addEventListener("galley:thread-card", ({ detail: { thread, card, comments } }) => {
  for (const [index, { comment, actions }] of comments.entries()) {
    if (!comment.github) continue;
    const { state, error, by_bot, resolving } = comment.github;
    const allow = state === "unauthorized" && comment.can_edit && [" ", allowLink(`#thread-${thread.id}`)];
    const speaker = by_bot && say(" · posted by Galley's account");
    actions.before(mark(state, label(comment.github), speaker, error && UNDER_WAY.includes(state) && ` ${error}`, allow));
    // Under the head, since a resolved card shows nothing else.
    if (resolving && index === 0) card.querySelector(".thread-head").after(resolvingMark(thread, comment.github));
  }
});

document.addEventListener("galley:review-item", ({ detail: { review, item } }) => {
  if (!review.github) return;
  const { state, error, is_own, can_send_through_bot } = review.github;
  // The GitHub section just below gives a failure's reason.
  const line = h("p", { class: "github-verdict", "data-state": state, title: error ?? "" }, label(review.github), state === "as-comment" && ` ${error}`);
  if (state === "unauthorized" && is_own) line.append(" ", allowLink(""));
  if (can_send_through_bot) {
    const button = h("button", { type: "button", class: "link" }, say("Post it as Galley's comment"));
    button.addEventListener("click", () => write("POST", `/github/reviews/${review.id}/through-bot`, {}).catch((failure) => button.replaceWith(failure.message)));
    line.append(" ", button);
  }
  item.firstElementChild.after(line);
});
