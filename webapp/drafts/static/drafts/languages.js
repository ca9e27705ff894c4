// Highlighting. CodeMirror has no mode for reStructuredText, so one is given here.
import {
  GFM,
  HighlightStyle,
  Language,
  StreamLanguage,
  defineLanguageFacet,
  markdownParser,
  syntaxHighlighting,
  tags,
} from "../vendor/codemirror.min.js";
import { MACRO } from "./macros.js";

const ADORNMENT = /^([!-/:-@[-`{-~])\1{2,}\s*$/;
const MACRO_OPENING = new RegExp(`^${MACRO}:?`);
const VERBATIM = new Set(["code", "code-block", "sourcecode", "math", "raw", "parsed-literal"]);
const INLINE = [
  [/^\\./, "escape"],
  [/^``.{1,500}?``/, "monospace"],
  [/^:[\w:-]{1,40}:(?=`)/, "keyword"],
  [/^`[^`]{1,500}`__?/, "link"],
  [/^`[^`]{1,500}`/, "string"],
  [/^\*\*(?:\\.|[^*\\]){1,500}\*\*/, "strong"],
  [/^\*[^*\s][^*]{0,500}\*/, "emphasis"],
  [/^https?:\/\/[!-~]+/, "url"],
];

/** A line's first token. `state.block` is the code, formula or comment that deeper lines belong to. */
function lineOpening(stream, state) {
  const indent = stream.indentation();
  if (state.block && indent > state.block.indent) return stream.skipToEnd(), state.block.style;
  state.block = null;
  if (stream.match(ADORNMENT)) return "heading";
  if (stream.match(/^\.\. +_.*:/)) return "labelName";
  const directive = stream.match(/^\.\. +([\w:-]{1,40}?) ?::/);
  if (directive) {
    if (VERBATIM.has(directive[1])) state.block = { indent, style: "monospace" };
    return "keyword";
  }
  if (stream.match(/^\.\.(?: |$)/)) {
    state.block = { indent, style: "comment" };
    return stream.skipToEnd(), "comment";
  }
  if (stream.match(MACRO_OPENING)) return "keyword";
  if (stream.match(/^:[\w -]{1,40}:(?= |$)/)) return "labelName";
  if (stream.match(/^(?:[-*+]|\d+\.|#\.) |^\+[-=+]+\+$|^=+(?: +=+)+$/)) return "processingInstruction";
  if (stream.string.trimEnd().endsWith("::")) state.block = { indent, style: "monospace" };
}

const rst = StreamLanguage.define({
  name: "rst",
  startState: () => ({ block: null, opening: true }),
  token(stream, state) {
    state.opening ||= stream.sol();
    if (stream.eatSpace()) return null;
    const style = state.opening && lineOpening(stream, state);
    state.opening = false;
    if (style) return style;
    for (const [pattern, name] of INLINE) if (stream.match(pattern)) return name;
    stream.match(/^[^\\`:*h]+/) || stream.next();
    return null;
  },
});

const catalog = StreamLanguage.define({
  name: "po",
  token(stream) {
    if (stream.sol() && stream.match(/^#.*/)) return "comment";
    if (stream.sol() && stream.match(/^msg[\w[\]]+/)) return "keyword";
    if (stream.match(/^\\./)) return "escape";
    stream.match(/^[^\\]+/) || stream.next();
    return null;
  },
});

const markdown = new Language(defineLanguageFacet(), markdownParser.configure(GFM), [], "markdown");

const colours = HighlightStyle.define([
  { tag: tags.heading, class: "syntax-heading" },
  { tag: tags.strong, class: "syntax-strong" },
  { tag: tags.emphasis, class: "syntax-emphasis" },
  { tag: [tags.keyword, tags.labelName], class: "syntax-keyword" },
  { tag: [tags.monospace, tags.string], class: "syntax-code" },
  { tag: [tags.link, tags.url], class: "syntax-link" },
  { tag: [tags.comment, tags.processingInstruction, tags.escape], class: "syntax-quiet" },
]);

export const isCatalog = (path) => Boolean(path?.endsWith(".po"));
export const isRst = (path) => path.endsWith(".rst");

export const highlighting = (path) => [isRst(path) ? rst : path.endsWith(".md") ? markdown : isCatalog(path) ? catalog : [], syntaxHighlighting(colours)];
