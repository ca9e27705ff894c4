// What the writer is offered when a page's text cannot simply be saved.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { reporting, tell } from "./draft.js";

function explanation({ path, recovered }, isGone) {
  const cause = isGone
    ? say("{path} was deleted or renamed elsewhere.", { path })
    : say("{path} was also changed elsewhere, perhaps in another tab.", { path });
  const state = recovered
    ? say(" The text here is what another tab could not send, and is not saved yet.")
    : say(" Your text here is not saved yet.");
  return cause + state;
}

/** With no `merge`, the other side has deleted the file. */
export function offerChoice(page, { merge, keepMine, takeOther }) {
  const actions = {
    ...(merge && { [say("Merge both")]: reporting(merge) }),
    [say("Keep mine")]: keepMine,
    [say("Take the other")]: reporting(takeOther),
  };
  tell(`conflict ${page.path}`, explanation(page, !merge), { tone: "warn", actions });
}

function download({ path, state }) {
  const href = URL.createObjectURL(new Blob([state.doc.toString()]));
  h("a", { href, download: path.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}

/** For a refusal that trying again would not change, such as a full quota. */
export function showRefusal(page, error, giveUp) {
  const kept = say(" {path} is not saved. Your text is still in the editor.", { path: page.path });
  const actions = {
    [say("Download my text")]: () => download(page),
    [say("Drop the unsaved changes")]: giveUp,
  };
  tell(`conflict ${page.path}`, error.message + kept, { actions });
}
