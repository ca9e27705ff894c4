// Half-typed text, kept in this browser until the server has it.
import { place, viewer } from "./state.js";

const PREFIX = `galley:unsent:${viewer.id}:${place.key}:`;

/** Storage can be full or switched off; typing must go on all the same. */
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

export const keep = (slot, value) => stored((storage) => storage.setItem(PREFIX + slot, JSON.stringify(value)));
export const kept = (slot) => stored((storage) => JSON.parse(storage.getItem(PREFIX + slot)));
export const forget = (slot) => stored((storage) => storage.removeItem(PREFIX + slot));

export function slotsStarting(start) {
  const names = stored((storage) => Object.keys(storage)) ?? [];
  return names.filter((name) => name.startsWith(PREFIX + start)).map((name) => name.slice(PREFIX.length));
}

export const nonce = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
