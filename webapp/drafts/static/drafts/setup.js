// CodeMirror as Galley sets it up.
import { say } from "../galley/say.js";
import * as cm from "../vendor/codemirror.min.js";
import { completion } from "./completion.js";
import { diagnostics } from "./diagnostics.js";
import { highlighting } from "./languages.js";
import { places } from "./places.js";
import { pointedLine } from "./sync.js";
import { undo } from "./undo.js";

const PHRASES = {
  Find: say("Find"),
  Replace: say("Replace"),
  next: say("next"),
  previous: say("previous"),
  all: say("all"),
  "match case": say("match case"),
  regexp: say("regexp"),
  "by word": say("by word"),
  replace: say("replace"),
  "replace all": say("replace all"),
  close: say("close"),
  Diagnostics: say("Diagnostics"),
  "No diagnostics": say("No diagnostics"),
  Completions: say("Completions"),
  "Go to line": say("Go to line"),
  go: say("go"),
  "Control character": say("Control character"),
};

export function editorState(path, text, names, more) {
  const keys = [...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap, cm.indentWithTab];
  return cm.EditorState.create({
    doc: text,
    extensions: [
      more,
      cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }]),
      places,
      cm.keymap.of(keys),
      cm.lineNumbers(),
      undo,
      cm.highlightActiveLine(),
      cm.highlightSpecialChars(),
      cm.search({ top: true }),
      cm.indentUnit.of("    "),
      cm.EditorState.tabSize.of(8),
      cm.EditorState.phrases.of(PHRASES),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": say("Source of {path}", { path }) }),
      highlighting(path),
      completion(names),
      diagnostics,
      pointedLine,
    ],
  });
}
