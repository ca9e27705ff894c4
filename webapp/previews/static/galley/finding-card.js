// The card that explains the findings at one place, on hover or focus.
import { h } from "./dom.js";
import { say } from "./say.js";

const CONTEXT = 14; // characters shown on each side of a fix
const GAP = 6;
let card, closing;

function fixPreview(source, fix) {
  const { from, to, text } = source.edit(fix);
  const before = [...source.text.slice(Math.max(from - 80, 0), from).split("\n").at(-1)].slice(-CONTEXT).join("");
  const after = [...source.text.slice(to, to + 80).split("\n")[0]].slice(0, CONTEXT).join("");
  const row = (tag, middle) => h("span", {}, before, h(tag, {}, middle), after);
  return h("div", { class: "fix-preview mono" }, row("del", source.text.slice(from, to)), row("ins", text));
}

function explain(finding, source, onFix) {
  const edits = finding.fix ?? finding.suggestion;
  const label = finding.fix ? say("Fix") : say("Accept suggestion");
  const actions = h(
    "div",
    { class: "row" },
    h("a", { class: "mono muted grow", href: `/rules/${finding.rule}/${document.body.dataset.projectQuery}`, target: "_blank" }, finding.rule),
    edits && onFix && h("button", { type: "button", class: finding.fix ? "primary" : "", onclick: () => onFix(finding) }, label),
  );
  // Other parts of Galley may add buttons of their own.
  document.dispatchEvent(new CustomEvent("galley:finding-card", { detail: { finding, actions } }));
  const preview = edits?.length && source ? fixPreview(source, edits) : null;
  const caution = say("Only a suggestion: the text may be meant as it is.");
  const note = finding.suggestion ? h("p", { class: "muted" }, caution) : null;
  return h("div", { class: finding.severity }, h("p", {}, finding.message), preview, note, actions);
}

export function closeCard() {
  clearTimeout(closing);
  card?.remove();
  card = null;
}

/** After a moment, so that the pointer can travel from the mark to the card. */
export function closeCardSoon() {
  clearTimeout(closing);
  closing = setTimeout(closeCard, 250);
}

export function openCard(anchor, findings, source, onFix) {
  closeCard();
  const stay = () => clearTimeout(closing);
  const listeners = { onmouseenter: stay, onfocusin: stay, onmouseleave: closeCardSoon };
  card = h("div", { class: "finding-card", role: "status", ...listeners }, findings.map((each) => explain(each, source, onFix)));
  document.body.append(card);
  const place = anchor.getBoundingClientRect();
  const below = place.bottom + GAP + card.offsetHeight < innerHeight;
  card.style.top = `${below ? place.bottom + GAP : Math.max(place.top - GAP - card.offsetHeight, GAP)}px`;
  card.style.left = `${Math.max(Math.min(place.left, innerWidth - card.offsetWidth - GAP), GAP)}px`;
}

document.addEventListener("keydown", (event) => event.key === "Escape" && closeCard());
document.addEventListener("wheel", (event) => card?.contains(event.target) || closeCard(), { passive: true });
