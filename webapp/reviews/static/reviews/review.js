// Reviewing in the workspace: wires the parts to the page's events and keys.
import { onKeys } from "../galley/dom.js";
import { commentOn, dismiss, explainedFinding } from "./finding-actions.js";
import { decoratePages, drawOverview, finish, showSinceLastReview } from "./overview.js";
import { offerButtons, pickedSpot, stepBlock, switchPane } from "./picking.js";
import { poll } from "./state.js";
import { activeCard, closeThread, draw, mountSheet, startThread, stepThread, visit } from "./threads.js";

const linkedThread = () => Number(location.hash.match(/^#thread-(\d+)$/)?.[1]);

/** A link that leaves the dialog, as to GitHub, comes back to this fragment. */
function resumeFinishing() {
  if (location.hash !== "#finish") return;
  history.replaceState(null, "", location.pathname + location.search);
  finish();
}

function comment(suggesting) {
  const [spot, finding] = [pickedSpot(), explainedFinding()];
  if (finding && !spot?.quote && document.activeElement.matches("mark.finding, .finding-block.current, [data-rule]")) commentOn(finding);
  else if (spot) startThread(spot, suggesting);
  else stepBlock(1);
}

document.addEventListener("galley:sheet", ({ detail }) => {
  mountSheet(detail);
  decoratePages();
});
document.addEventListener("galley:pages", decoratePages);
document.addEventListener("galley:review", () => {
  draw();
  drawOverview();
});
document.addEventListener("galley:review", () => visit(linkedThread()), { once: true });
document.addEventListener("galley:review", resumeFinishing, { once: true });
document.addEventListener("galley:sheet", poll, { once: true });
addEventListener("hashchange", () => visit(linkedThread()));
// A thread's own link only puts its address in the bar, from where it can be copied.
document.addEventListener("click", (event) => {
  const link = event.target.closest(".thread-head a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.hash);
});

offerButtons(startThread);
onKeys({
  ".": () => stepBlock(1),
  ",": () => stepBlock(-1),
  o: switchPane,
  c: () => comment(false),
  s: () => comment(true),
  x: () => explainedFinding() && dismiss(explainedFinding()),
  t: () => stepThread(1),
  T: () => stepThread(-1),
  r: () => activeCard()?.reply(),
  e: () => activeCard()?.toggleResolved(),
  v: () => document.querySelector("[data-viewed]")?.click(),
  l: showSinceLastReview,
  f: finish,
  Escape: closeThread,
});
