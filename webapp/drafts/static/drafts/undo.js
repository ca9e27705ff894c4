// Undo takes back only what was done in this tab, never what came from the base or from another tab.
import { Compartment, StateEffect, StateField, Transaction, history } from "../vendor/codemirror.min.js";
import { difference } from "./edits.js";

const steps = new Compartment();
const forget = StateEffect.define();

/** The stretches of the text that undoing or redoing may rewrite, in order. */
const undoable = StateField.define({
  create: () => [],
  update(ranges, transaction) {
    if (transaction.effects.some((effect) => effect.is(forget))) return [];
    if (!transaction.docChanged) return ranges;
    const { changes } = transaction;
    const all = ranges.map(([from, to]) => [changes.mapPos(from, -1), changes.mapPos(to, 1)]);
    if (transaction.annotation(Transaction.addToHistory) !== false) changes.iterChangedRanges((_, __, from, to) => all.push([from, to]));
    const joined = [];
    for (const [from, to] of all.sort((a, b) => a[0] - b[0])) {
      if (joined.at(-1)?.[1] >= from) joined.at(-1)[1] = Math.max(joined.at(-1)[1], to);
      else joined.push([from, to]);
    }
    return joined;
  },
});

export const undo = [steps.of(history()), undoable];

/**
 * The transactions that give `state` a text from elsewhere. Earlier steps can still be undone around it,
 * unless they are on lines that it changes: undoing those would bring back what it replaced.
 */
export function fromElsewhere(state, text) {
  const { doc } = state;
  const changes = state.changes(difference(doc.toString(), text));
  const annotations = Transaction.addToHistory.of(false);
  const entangled = state.field(undoable).some(([from, to]) => changes.touchesRange(doc.lineAt(from).from, doc.lineAt(to).to));
  if (!entangled) return [{ changes, annotations }];
  return [{ changes, annotations, effects: [steps.reconfigure([]), forget.of(null)] }, { effects: steps.reconfigure(history()) }];
}
