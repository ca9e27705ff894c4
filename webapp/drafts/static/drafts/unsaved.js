// Text that the server has not yet acknowledged is kept in the browser, so that closing the tab loses nothing.
const TAB = Math.random().toString(36).slice(2); // two tabs without a connection must not share an entry

const prefix = (draftId) => `galley-draft ${draftId} `;
const key = (draftId, path) => `${prefix(draftId)}${TAB} ${path}`;

/** False if the browser has no room, or allows no storage. A null entry removes it. */
export function stash(draftId, path, entry) {
  try {
    entry ? localStorage.setItem(key(draftId, path), JSON.stringify(entry)) : localStorage.removeItem(key(draftId, path));
    return true;
  } catch {
    return false;
  }
}

/** Takes over one entry of another tab for each path that is not `busy`. Any others wait their turn. */
export function takeOver(draftId, busy) {
  const entries = new Map();
  try {
    for (const name of Object.keys(localStorage).filter((each) => each.startsWith(prefix(draftId)))) {
      const entry = JSON.parse(localStorage[name]);
      if (entries.has(entry.path) || busy(entry.path)) continue;
      localStorage.removeItem(name);
      stash(draftId, entry.path, entry);
      entries.set(entry.path, entry);
    }
  } catch {
    // Without storage there is nothing to take over.
  }
  return [...entries.values()];
}
