// On a draft's finishing page: open a pull request, or push to the one that the draft is on.
import { ask, draft } from "../drafts/draft.js";
import { pushDialog } from "./push-dialog.js";

const dialog = document.querySelector("[data-push]");
const send = (fields) => ask("POST", "/github", { version: draft.version, ...Object.fromEntries(fields) });

document.querySelector("[data-open-push]").addEventListener("click", () => dialog.showModal());
if (pushDialog(dialog, "#push", send)) dialog.showModal();
