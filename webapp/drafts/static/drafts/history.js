// The draft's earlier versions, to restore from.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { onSubmit } from "./dialogs.js";
import { ask, part, reporting } from "./draft.js";
import { current, open, pages } from "./editor.js";

const ACTIONS = {
  start: say("Started"),
  edit: say("Edited"),
  template: say("From a template"),
  upload: say("Uploaded"),
  rename: say("Renamed to"),
  delete: say("Deleted"),
  revert: say("Reverted"),
  restore: say("Restored an earlier version"),
  update: say("Updated to a newer base"),
  suggestion: say("Accepted a suggestion in"),
};
const dialog = part("history-dialog");

const restore = reporting(async (number) => {
  dialog.close();
  await pages.act("/restore", { number });
  await open(current ?? undefined).catch(() => open());
});

function row({ number, action, path, saved_at }, index) {
  const when = new Date(saved_at).toLocaleString(document.documentElement.lang, { dateStyle: "short", timeStyle: "medium" });
  const button = h("button", { type: "button", onclick: () => restore(number) }, say("Restore"));
  const what = h("span", { class: "grow", title: path }, `${ACTIONS[action]} ${path.split("/").at(-1)}`);
  return h("li", {}, h("time", { class: "muted" }, when), what, index ? button : h("span", { class: "muted" }, say("Current")));
}

part("history").addEventListener("click", reporting(async () => {
  await pages.save();
  dialog.querySelector("ol").replaceChildren(...(await ask("GET", "/history")).map(row));
  dialog.showModal();
}));

part("clear-history").addEventListener("click", () => (dialog.close(), part("clear-dialog").showModal()));
onSubmit(part("clear-dialog").querySelector("form"), () => ask("DELETE", "/history").then(() => pages.save()));
