import { showConflicts, watchBase } from "./base.js";
import { ask, draft } from "./draft.js";
import { othersEntries } from "./unsaved.js";

/** The patch would lack what this browser has not sent. The editor sends it, and comes back here. */
function sendUnsentFirst(event) {
  if (!othersEntries().length) return;
  event.preventDefault();
  event.stopPropagation();
  location.replace("../?finish");
}

addEventListener("pageshow", sendUnsentFirst);
document.querySelector(".finish-actions")?.addEventListener("click", sendUnsentFirst, { capture: true });
showConflicts((path) => location.assign(`../?${new URLSearchParams({ path })}`));
watchBase(() => ask("POST", "/update", { version: draft.version }).then(() => location.reload()));
