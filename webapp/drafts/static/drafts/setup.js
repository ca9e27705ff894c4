// CodeMirror as Galley sets it up.
import { say } from "../galley/say.js";
import * as cm from "../vendor/codemirror.min.js";
import { completion } from "./completion.js";
import { diagnostics } from "./diagnostics.js";
import { highlighting } from "./languages.js";
import { places } from "./places.js";
import { pointedLine } from "./sync.js";
import { undo } from "./undo.js";

const CHINESE = {
  Find: "查找",
  Replace: "替换",
  next: "下一个",
  previous: "上一个",
  all: "全部",
  "match case": "区分大小写",
  regexp: "正则表达式",
  "by word": "全词匹配",
  replace: "替换",
  "replace all": "全部替换",
  close: "关闭",
  Diagnostics: "问题",
  "No diagnostics": "没有问题",
  Completions: "补全",
  "Go to line": "跳转到行",
  go: "跳转",
  "Control character": "控制字符",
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
      cm.EditorState.phrases.of(say({}, CHINESE)),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": say(`Source of ${path}`, `${path} 的源文本`) }),
      highlighting(path),
      completion(names),
      diagnostics,
      pointedLine,
    ],
  });
}
