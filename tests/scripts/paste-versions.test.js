import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Versions } from "../../webapp/previews/static/galley/paste-versions.js";

const version = (text) => [text, "", "rst"];

beforeEach(() => {
  const stored = new Map();
  globalThis.sessionStorage = { getItem: (key) => stored.get(key) ?? null, setItem: (key, text) => stored.set(key, text) };
});

test("a shared text opens as it was shared, with one's edits beside it", () => {
  new Versions("paste", version("shared")).edit(version("mine"));
  const reopened = new Versions("paste", version("shared"));
  assert.deepEqual([reopened.current, reopened.own], [version("shared"), [version("mine")]]);
});

test("editing the shared text again overwrites no earlier edits", () => {
  new Versions("paste", version("shared")).edit(version("first"));
  const reopened = new Versions("paste", version("shared"));
  reopened.edit(version("second"));
  assert.deepEqual(reopened.own, [version("first"), version("second")]);
});
