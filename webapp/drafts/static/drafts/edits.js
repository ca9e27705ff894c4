// Changes that Galley makes to the text. Each is one step to undo, and leaves the cursor where it was.
import { diff, isolateHistory } from "../vendor/codemirror.min.js";

const EFFORT = { scanLimit: 5000, timeout: 300 }; // past these the changes are coarser, and still right

/** Small changes that turn `before`, which starts at `offset`, into `after`. */
export const difference = (before, after, offset = 0) =>
  diff(before, after, EFFORT).map(({ fromA, toA, fromB, toB }) => ({ from: offset + fromA, to: offset + toA, insert: after.slice(fromB, toB) }));

/** A finding's `fix`, whose columns count code points of `source`, as CodeMirror's changes. */
export const changesOf = (source, fix) =>
  fix.flatMap((edit) => {
    const [from, to] = source.range(edit);
    return difference(source.text.slice(from, to), edit.text, from);
  });

export const step = (changes) => ({ changes, annotations: isolateHistory.of("full") });
