// Code PRs in the workspace: the way from a finding to its line of code, and the offer to name a code PR.
import { h } from "./dom.js";
import { closeCard } from "./finding-card.js";
import { say } from "./say.js";
import { go, shown } from "./workspace.js";

let wantedLine = 0;

function showLine(path, line) {
  wantedLine = line;
  closeCard();
  go({ path });
}

function nameTheCodePr(field, event) {
  event.stopPropagation(); // a click outside a menu closes it
  closeCard();
  field.closest("details").open = true;
  field.focus();
}

// The link itself is followed like any other in the list of pages.
document.addEventListener("click", ({ target }) => (wantedLine = Number(target.closest("[data-code-line]")?.dataset.codeLine ?? 0)), { capture: true });

document.addEventListener("galley:sheet", ({ detail: { sourceView, article, editedLines } }) => {
  if (!sourceView || article || !document.querySelector("[data-code-file]")) return;
  for (const line of editedLines) sourceView.children[line - 1]?.classList.add("edited");
  sourceView.children[(wantedLine || editedLines[0]) - 1]?.scrollIntoView({ block: "center" });
});

document.addEventListener("galley:finding-card", ({ detail: { finding, actions } }) => {
  const offer = (text, onclick) => actions.append(h("button", { type: "button", onclick }, text));
  const files = [...document.querySelectorAll("[data-code-file]")].map((each) => each.dataset.path);
  if (finding.path !== shown.path && files.includes(finding.path)) offer(say("Show the line"), () => showLine(finding.path, finding.line));
  // A finding that a code PR may settle says how a description names one.
  const field = document.querySelector("[data-code-pr-key]");
  if (field?.dataset.codePrKey && finding.message.includes(`${field.dataset.codePrKey}=`)) offer(say("Name the code PR"), (event) => nameTheCodePr(field, event));
});
