// Under each comment: whether it has reached GitHub.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { allowLink } from "./allow.js";

const STATES = {
  held: say("Goes to GitHub when the review is submitted", "提交评审后发送到 GitHub"),
  "not-sent": say("Not on GitHub", "未发送到 GitHub"),
  sending: say("Sending to GitHub…", "正在发送到 GitHub…"),
  unauthorized: say("Not on GitHub until its author allows it.", "需作者授权后才会发送到 GitHub。"),
  failed: say("Not delivered.", "未能送达。"),
  delivered: say("✓ On GitHub", "✓ 已发送到 GitHub"),
  "in-summary": say("✓ On GitHub, in the review's summary", "✓ 已发送到 GitHub，位于评审总结中"),
  "edited-since": say("GitHub has the text from before this edit", "GitHub 上仍是编辑前的内容"),
  imported: say("From GitHub", "来自 GitHub"),
  removed: say("Deleted on GitHub", "已在 GitHub 上删除"),
};

document.addEventListener("galley:thread-card", ({ detail: { thread, comments } }) => {
  for (const [index, { comment, actions }] of comments.entries()) {
    if (!comment.github) continue;
    const { state, url, error, resolving_refused } = comment.github;
    const arrived = url && !["sending", "unauthorized", "failed", "removed"].includes(state);
    const label = arrived ? h("a", { href: url, target: "_blank", rel: "noopener" }, STATES[state]) : STATES[state];
    const refused = resolving_refused && index === 0 && say(" · GitHub refused to resolve or reopen this thread", " · GitHub 拒绝解决或重新打开此讨论");
    const allow = state === "unauthorized" && comment.can_edit && [" ", allowLink(`#thread-${thread.id}`)];
    actions.before(h("p", { class: "github-delivery", "data-state": state }, label, error && ` ${error}`, allow, refused));
  }
});
