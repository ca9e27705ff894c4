// The places that a template leaves to be filled in: a click or Tab selects one whole, so typing replaces it.
import { Decoration, EditorView, MatchDecorator, ViewPlugin, keymap } from "../vendor/codemirror.min.js";

const PLACE = /【(?:待填写|To fill in)[:：][^【】\n]{1,200}】/g;
const marker = new MatchDecorator({ regexp: new RegExp(PLACE), decoration: Decoration.mark({ class: "unfilled" }) });

function select(view, match, start = 0) {
  const anchor = start + match.index;
  view.dispatch({ selection: { anchor, head: anchor + match[0].length }, scrollIntoView: true, userEvent: "select" });
  return true;
}

export function selectNextPlace(view) {
  const places = [...view.state.doc.toString().matchAll(PLACE)];
  const next = places.find(({ index }) => index >= view.state.selection.main.to) ?? places[0];
  return Boolean(next) && select(view, next);
}

/** In a line's indentation, and over a selection, Tab indents. After text it never does: that would turn prose into code. */
function tab(view) {
  const { from, to } = view.state.selection.main;
  const line = view.state.doc.lineAt(from);
  return to <= line.to && view.state.sliceDoc(line.from, to).trim() !== "" && (selectNextPlace(view) || from === to);
}

export const places = [
  ViewPlugin.define(
    (view) => ({
      marks: marker.createDeco(view),
      update(update) {
        this.marks = marker.updateDeco(update, this.marks);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  ),
  keymap.of([{ key: "Tab", run: tab }]),
  EditorView.domEventHandlers({
    click({ target }, view) {
      const { head, empty } = view.state.selection.main;
      const line = view.state.doc.lineAt(head);
      const around = ({ index, 0: text }) => index <= head - line.from && head - line.from <= index + text.length;
      const place = empty && /** @type {Element} */ (target).closest(".unfilled") && [...line.text.matchAll(PLACE)].find(around);
      if (place) select(view, place, line.from);
    },
  }),
];
