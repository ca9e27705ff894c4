// Findings as underlines with quick fixes. They follow the text while newer ones are on their way.
import { say } from "../galley/say.js";
import { ChangeSet, StateEffect, StateField, linter, setDiagnostics } from "../vendor/codemirror.min.js";
import { conflictAt } from "./conflicts.js";
import { changesOf, step } from "./edits.js";

const checked = StateEffect.define();

/** The text that the findings are about, and what has been typed since. */
const since = StateField.define({
  create: () => null,
  update(value, transaction) {
    const source = transaction.effects.find((effect) => effect.is(checked))?.value;
    if (source) return { source, changes: ChangeSet.empty(transaction.newDoc.length) };
    return value && transaction.docChanged ? { ...value, changes: value.changes.compose(transaction.changes) } : value;
  },
});

export const diagnostics = [since, linter(null)];

export function rangeOf(view, finding) {
  const { source, changes } = view.state.field(since);
  const [from, to] = source.range(finding);
  return { anchor: changes.mapPos(from, 1), head: changes.mapPos(to, from === to ? 1 : -1) };
}

/** Does nothing where the text has been edited since: the next check offers the fix anew. */
export function applyFix(view, finding) {
  const { source, changes: typed } = view.state.field(since);
  const changes = changesOf(source, finding.fix ?? finding.suggestion);
  if (typed.touchesRange(...source.range(finding)) || changes.some(({ from, to }) => typed.touchesRange(from, to))) return;
  view.dispatch(step(ChangeSet.of(changes, source.text.length).map(typed)));
  view.focus();
}

function resolution(name, choose) {
  function apply(view, from) {
    const conflict = conflictAt(view.state.doc, from);
    if (conflict) view.dispatch(step({ from: conflict.from, to: conflict.to, insert: choose(conflict.mine, conflict.theirs) }));
    view.focus();
  }
  return { name, apply };
}

const RESOLUTIONS = [
  resolution(say("Keep mine"), (mine) => mine),
  resolution(say("Take theirs"), (_, theirs) => theirs),
  resolution(say("Keep both"), (mine, theirs) => mine + theirs),
];

/** `source` must be the text that the editor holds now. */
export function underline(view, source, findings) {
  const diagnostic = (finding) => {
    const [from, to] = source.range(finding);
    const name = finding.fix ? say("Fix") : say("Accept suggestion");
    const fix = finding.fix || finding.suggestion ? [{ name, apply: () => applyFix(view, finding) }] : [];
    const markClass = finding.rule === "unfilled-place" ? "plain" : finding.new ? "" : "older";
    const actions = finding.rule === "merge-conflict" && conflictAt(view.state.doc, from) ? RESOLUTIONS : fix;
    return { from, to, severity: finding.severity, message: finding.message, source: finding.rule, markClass, actions };
  };
  view.dispatch(setDiagnostics(view.state, findings.map(diagnostic)), { effects: checked.of(source) });
}
