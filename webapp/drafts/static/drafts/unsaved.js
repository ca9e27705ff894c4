// What the server has not yet acknowledged is kept in the browser, so that closing the tab loses nothing.
// An entry is a page's text, or an `action` such as a rename. One that a tab left as it closed is `abandoned`.
import { draft } from "./draft.js";

const TAB = Math.random().toString(36).slice(2); // two tabs without a connection must not share an entry
const PREFIX = `galley-draft ${draft.id} `;
const OWN = `${PREFIX}${TAB} `;

/** False if the browser has no room, or allows no storage. A null entry removes it. */
export function stash(slot, entry) {
  try {
    entry ? localStorage.setItem(OWN + slot, JSON.stringify(entry)) : localStorage.removeItem(OWN + slot);
    return true;
  } catch {
    return false;
  }
}

/** The entries of other tabs, open or closed, each with its `key`. */
export function othersEntries() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && !key.startsWith(OWN));
    return keys.map((key) => ({ ...JSON.parse(localStorage[key]), key }));
  } catch {
    return []; // without storage there are none
  }
}

/** Makes another tab's entry this one's. If there is no room for it, the tab's memory holds it. */
export function takeOver({ key, ...entry }, slot) {
  localStorage.removeItem(key);
  stash(slot, { ...entry, abandoned: false });
}

/** When the draft itself is gone. */
export function forgetOthers() {
  for (const { key } of othersEntries()) localStorage.removeItem(key);
}
