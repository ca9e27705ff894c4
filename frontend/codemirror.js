/*! CodeMirror and Lezer. Copyright (C) by Marijn Haverbeke and others. MIT licence. */
// The parts of the library that the editor uses. Galley's own code is in webapp/drafts/static/drafts.
export { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
export {
  HighlightStyle,
  Language,
  StreamLanguage,
  defineLanguageFacet,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
export { lintKeymap, linter, setDiagnostics } from "@codemirror/lint";
export { diff } from "@codemirror/merge";
export { search, searchKeymap } from "@codemirror/search";
export { ChangeSet, Compartment, EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
export {
  Decoration,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
export { tags } from "@lezer/highlight";
export { GFM, parser as markdownParser } from "@lezer/markdown";
