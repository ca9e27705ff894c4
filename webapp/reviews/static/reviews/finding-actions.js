// What a reviewer can do with a finding: make a comment of it, or dismiss it.
import { closeCard } from "../galley/finding-card.js";
import { say } from "../galley/say.js";
import { findings, shown } from "../galley/workspace.js";
import { button } from "./card.js";
import { asSuggestion, sendWith } from "./composer.js";
import { focusBlockAt, inSource } from "./picking.js";
import { place, review, viewer, write } from "./state.js";
import { startThread } from "./threads.js";

const dialog = document.querySelector("dialog[data-dismiss]");
let [all, explained, dismissing] = [[], null, null];

const identity = ({ path, line, column, rule, message }) => JSON.stringify([path, line, column, rule, message]);

function standing() {
  const dismissed = new Set(review.dismissed.map(identity));
  return all.filter((finding) => !dismissed.has(identity(finding)));
}

/** The finding whose card is open. */
export const explainedFinding = () => (viewer.canReview && document.querySelector(".finding-card") ? explained : null);

export function commentOn(finding) {
  const { source } = shown;
  if (!source || finding.path !== shown.path) return; // its lines would be another file's
  const edits = finding.fix ?? finding.suggestion ?? [];
  const spans = [finding, ...edits];
  const lastLine = source.lines.length - (source.lines.at(-1) === "" ? 1 : 0);
  const line = Math.min(...spans.map((each) => each.line), lastLine);
  const end_line = Math.min(Math.max(...spans.map((each) => each.end_line)), lastLine);
  const [start, [from, to]] = [source.offset(line), source.range(finding)];
  const marked = source.text.slice(from, to);
  const quoted = inSource(line, end_line, marked.trim(), source.text.slice(start, to - marked.trimStart().length));
  const spot = { path: shown.path, page: shown.path, side: "head", revision: place.revision, line, end_line, quote: marked.trim(), rule: finding.rule };
  const edit = edits.length && source.edit(edits);
  const fixed = edit && source.text.slice(start, edit.from) + edit.text + source.text.slice(edit.to, source.offset(end_line + 1));
  const suggestion = edit ? fixed && asSuggestion(fixed.replace(/\n$/, "")) : null;
  closeCard();
  // The message is plain text, and a comment is Markdown.
  startThread({ ...spot, ...quoted }, false, { body: finding.message.replace(/[\\`*_[\]<]/g, "\\$&"), suggestion });
}

export function dismiss(finding) {
  if (dismissing && identity(dismissing) !== identity(finding)) dialog.querySelector("form").reset();
  dismissing = finding;
  dialog.querySelector("[data-message]").textContent = finding.message;
  dialog.querySelector("[role=alert]").textContent = "";
  closeCard();
  dialog.showModal();
}

if (dialog) {
  const form = dialog.querySelector("form");
  sendWith(form, async () => {
    const { path, line, column, rule, message } = dismissing;
    await write("POST", "/dismissals", { path, line, column, rule, message, reason: form.elements.reason.value });
    form.reset();
    dialog.close();
    focusBlockAt(line);
  });
}

document.addEventListener("galley:finding-card", ({ detail: { finding, actions } }) => {
  explained = finding;
  if (!viewer.canReview) return;
  if (shown.source && finding.path === shown.path) actions.append(button(say("Comment", { context: "on a finding" }), () => commentOn(finding), { class: null }));
  actions.append(button(say("Dismiss"), () => dismiss(finding), { class: null }));
});
document.addEventListener("galley:sheet", ({ detail }) => {
  all = detail.findings;
  detail.findings = standing();
});
document.addEventListener("galley:review", () => {
  const now = standing();
  if (!shown || now.map(identity).join() === shown.findings.map(identity).join()) return;
  shown.findings = now;
  findings.show(shown);
});
