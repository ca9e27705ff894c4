import assert from "node:assert/strict";
import { test } from "node:test";
import { Source } from "../../webapp/previews/static/galley/source.js";

const at = (line, column, end_column, text) => ({ line, column, end_line: line, end_column, text });

test("columns count code points, where JavaScript counts UTF-16 units", () => {
  const source = new Source("标题\n𠀀😀Tensor");
  assert.equal(source.text.slice(...source.range(at(2, 3, 9))), "Tensor");
});

test("the edits of one fix become one replacement, in whatever order they come", () => {
  const source = new Source("使用Tensor计算");
  assert.deepEqual(source.edit([at(1, 9, 9, " "), at(1, 3, 3, " ")]), { from: 2, to: 8, text: " Tensor " });
});
