// Follow a preview that is being built, and notice a newer commit while its page is open.
import { watch } from "./events.js";
import { say } from "./say.js";

const COUNT_MS = 1000; // the end of a build is an event, but the count of its pages is not
/** Whether the page shows a working tree, where each save takes the place of the last. */
export const followsSaves = Boolean(document.querySelector("[data-follows-saves]"));

/** Calls `onChange(newerRevision)` once, when the page no longer shows the preview as it is. */
export function follow(badge, onChange) {
  const settled = (status) => status === "ready" || status === "failed";
  const stop = watch(badge.dataset.topic, async () => {
    const state = await (await fetch(badge.dataset.progress)).json();
    if (state.stage && settled(state.status) && state.stage !== badge.dataset.stage) {
      stop();
      // The same head on another base replaces this comparison, and threads are placed on that one.
      const { base, revision } = badge.dataset;
      if (base && state.base !== base && String(state.revision) === revision) return location.reload();
      onChange(settled(badge.dataset.status) && String(state.revision) !== badge.dataset.revision);
    } else if (state.status === "building" && (!settled(badge.dataset.status) || followsSaves)) {
      badge.firstElementChild.textContent = `${say("Building")} ${state.built}/${state.pages}`;
    }
    return followsSaves || !settled(state.status) ? COUNT_MS : null;
  });
}
