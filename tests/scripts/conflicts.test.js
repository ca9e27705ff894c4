import assert from "node:assert/strict";
import { test } from "node:test";
import { Text } from "../../frontend/node_modules/@codemirror/state/dist/index.js";
import { conflictAt } from "../../webapp/drafts/static/drafts/conflicts.js";

const conflict = (...lines) => conflictAt(Text.of(["<<<<<<< mine", ...lines, ">>>>>>> theirs"]), 0);

test("the two sides of a conflict are told apart", () => {
  const { mine, theirs } = conflict("one", "=======", "two");
  assert.deepEqual([mine, theirs], ["one\n", "two\n"]);
});

test("a title's underline is not the divider", () => {
  const { mine, theirs } = conflict("", "Options", "=======", "", "kept", "=======", "other");
  assert.deepEqual([mine, theirs], ["\nOptions\n=======\n\nkept\n", "other\n"]);
});

test("a conflict with no end, or no certain divider, is not split", () => {
  assert.equal(conflictAt(Text.of(["<<<<<<< mine", "one", "=======", "two"]), 0), null);
  assert.equal(conflict("one", "=======", "two", "=======", "three"), null);
});
