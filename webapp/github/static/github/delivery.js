// Under each comment and verdict: whether it has reached GitHub.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { write } from "../reviews/state.js";
import { allowLink } from "./allow.js";

const STATES = {
  held: say("Goes to GitHub when the review is submitted", "提交评审后发送到 GitHub"),
  "awaiting-thread": say("Goes to GitHub after the comment it answers", "所回复的评论发送后，再发送到 GitHub"),
  "not-sent": say("Not on GitHub", "未发送到 GitHub"),
  sending: say("Sending to GitHub…", "正在发送到 GitHub…"),
  unauthorized: say("Not on GitHub until its author allows it.", "需作者授权后才会发送到 GitHub。"),
  failed: say("Not delivered.", "未能送达。"),
  delivered: say("✓ On GitHub", "✓ 已发送到 GitHub"),
  "as-comment": say("On GitHub as a comment.", "已作为评论发送到 GitHub。"),
  "in-summary": say("✓ On GitHub, in the review's summary", "✓ 已发送到 GitHub，位于评审总结中"),
  "edited-since": say("GitHub has the text from before this edit", "GitHub 上仍是编辑前的内容"),
  imported: say("From GitHub", "来自 GitHub"),
  removed: say("Deleted on GitHub", "已在 GitHub 上删除"),
};

const RESOLVING = {
  sending: [say("Resolving on GitHub…", "正在 GitHub 上标记为已解决…"), say("Reopening on GitHub…", "正在 GitHub 上重新打开…")],
  stuck: [say("Still open on GitHub.", "在 GitHub 上仍未解决。"), say("Still resolved on GitHub.", "在 GitHub 上仍为已解决。")],
};
const UNDER_WAY = ["sending", "unauthorized", "failed"];

const mark = (state, ...content) => h("p", { class: "github-delivery", "data-state": state }, content);

function label({ state, url }) {
  const arrived = url && ![...UNDER_WAY, "removed"].includes(state);
  return arrived ? h("a", { href: url, target: "_blank", rel: "noopener" }, STATES[state]) : STATES[state];
}

function resolvingMark(thread, { resolving, error }) {
  const words = RESOLVING[resolving === "sending" ? "sending" : "stuck"][thread.resolved ? 0 : 1];
  const why = resolving === "refused" ? say("GitHub refused the change.", "GitHub 拒绝了此操作。") : error;
  const allow = resolving === "unauthorized" && thread.can_resolve && [" ", allowLink(`#thread-${thread.id}`)];
  return mark(resolving === "sending" ? "resolving" : "not-resolved", words, why && ` ${why}`, allow);
}

document.addEventListener("galley:thread-card", ({ detail: { thread, card, comments } }) => {
  for (const [index, { comment, actions }] of comments.entries()) {
    if (!comment.github) continue;
    const { state, error, by_bot, resolving } = comment.github;
    const allow = state === "unauthorized" && comment.can_edit && [" ", allowLink(`#thread-${thread.id}`)];
    const speaker = by_bot && say(" · posted by Galley's account", " · 由 Galley 的账号代发");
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
    const button = h("button", { type: "button", class: "link" }, say("Post it as Galley's comment", "改由 Galley 以评论代发"));
    button.addEventListener("click", () => write("POST", `/github/reviews/${review.id}/through-bot`, {}).catch((failure) => button.replaceWith(failure.message)));
    line.append(" ", button);
  }
  item.firstElementChild.after(line);
});
