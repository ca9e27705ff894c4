// Say when the base has moved, update the draft, and list what did not merge.
import { say } from "../galley/say.js";
import { ask, draft, reporting, tell } from "./draft.js";

/** `update` merges the draft onto the newest base. Being offline is reported by saving. */
export async function watchBase(update) {
  const { moved, base, newest } = await ask("GET", "/base").catch(() => ({}));
  const name = draft.pr ? `#${draft.pr}` : draft.branch;
  const actions = { [say("Update the draft")]: reporting(() => update().then(() => tell("base", null))) };
  const docs = say("{name} has moved on since this draft's base.", { name });
  const code = say("The code PR that the English comes from has new commits.");
  if (moved) tell("base", newest === base ? code : docs, { tone: "", actions });
}

let shown = [];

export function showConflicts(open) {
  for (const path of shown) if (!draft.conflicts.some((each) => each.path === path)) tell(`merge ${path}`, null);
  for (const { path, kind, message } of draft.conflicts.filter((each) => !shown.includes(each.path))) {
    const actions = { [say("Close")]: () => tell(`merge ${path}`, null) };
    const opening = kind !== "deleted-in-draft" && { [say("Show")]: reporting(() => open(path)) };
    tell(`merge ${path}`, say("{path}: {message}", { path, message }), { tone: "warn", actions: { ...opening, ...actions } });
  }
  shown = draft.conflicts.map((each) => each.path);
}
