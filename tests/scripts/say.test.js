import assert from "node:assert/strict";
import { test } from "node:test";
import { say } from "../../webapp/previews/static/galley/say.js";

const catalog = { texts: { "Open {path}": ["打开 {path}"] }, pluralForms: [] };
globalThis.document = { getElementById: () => ({ textContent: JSON.stringify(catalog) }) };

test("a value is never read as a placeholder", () => {
  assert.equal(say("Open {path}", { path: "{path} $&" }), "打开 {path} $&");
});

test("a wording that the catalog lacks stays English, with its plural", () => {
  const pages = (count) => say("{count} page", { plural: "{count} pages", count });
  assert.deepEqual([pages(1), pages(2)], ["1 page", "2 pages"]);
});
