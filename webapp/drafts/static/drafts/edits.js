// Changes that Galley makes to the text. Each is one step to undo, and leaves the cursor where it was.
import { isolateHistory } from "../vendor/codemirror.min.js";

const isTrailingHalf = (text, index) => /[\udc00-\udfff]/.test(text[index] ?? "");

function trimmed(before, after, offset) {
  let [start, end] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  if (start && isTrailingHalf(before, start)) start--;
  while (start + end < shorter && before[before.length - 1 - end] === after[after.length - 1 - end]) end++;
  if (isTrailingHalf(before, before.length - end)) end--;
  return { from: offset + start, to: offset + before.length - end, insert: after.slice(start, after.length - end) };
}

/** Small changes that turn `before`, which starts at `offset`, into `after`. */
export function difference(before, after, offset = 0) {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  if (old.length !== fresh.length) return [trimmed(before, after, offset)];
  return old.flatMap((line, index) => {
    const start = (offset += line.length + 1) - line.length - 1;
    return line === fresh[index] ? [] : trimmed(line, fresh[index], start);
  });
}

/** A finding's `fix`, whose columns count code points of `source`, as CodeMirror's changes. */
export const changesOf = (source, fix) =>
  fix.flatMap((edit) => {
    const [from, to] = source.range(edit);
    return difference(source.text.slice(from, to), edit.text, from);
  });

export const step = (changes) => ({ changes, annotations: isolateHistory.of("full") });
