// Follow a preview that is being built, and notice a newer commit while its page is open.
import { say } from "./say.js";

const WHILE_BUILDING_MS = 400;
const WHILE_READY_MS = 10_000;
/** Whether the page shows a working tree, where each save takes the place of the last. */
export const followsSaves = Boolean(document.querySelector("[data-follows-saves]"));

/** Calls `onChange(newerRevision)` once, when the page no longer shows the preview as it is. */
export function follow(badge, onChange) {
  const settled = (status) => status === "ready" || status === "failed";
  const whileReady = followsSaves ? WHILE_BUILDING_MS : WHILE_READY_MS;
  async function poll() {
    const state = await fetch(badge.dataset.progress).then((response) => response.json()).catch(() => null);
    if (state?.stage && settled(state.status) && state.stage !== badge.dataset.stage) {
      return onChange(settled(badge.dataset.status) && String(state.revision) !== badge.dataset.revision);
    }
    if (state?.status === "building" && (!settled(badge.dataset.status) || followsSaves)) {
      badge.firstElementChild.textContent = `${say("Building")} ${state.built}/${state.pages}`;
    }
    setTimeout(poll, state && !settled(state.status) ? WHILE_BUILDING_MS : whileReady);
  }
  setTimeout(poll, settled(badge.dataset.status) ? whileReady : WHILE_BUILDING_MS);
}
