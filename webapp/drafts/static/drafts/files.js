// The row of files, and adding, renaming and deleting them.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { followTemplateChoice, onSubmit, pageRequest } from "./dialogs.js";
import { draft, part, reporting, tell } from "./draft.js";
import { current, knownNames, open, pages, view } from "./editor.js";

const MOST_SUGGESTIONS = 30;
const CHANGES = {
  added: ["+", say("added")],
  modified: ["•", say("edited", { context: "a file of a draft" })],
  renamed: ["→", say("renamed")],
  deleted: ["−", say("deleted", { context: "a file of a draft" })],
};

const revert = reporting(async (path) => {
  const before = draft.files.find((file) => file.path === path)?.base_path;
  if (await pages.request({ kind: "revert", path })) await open(before ?? undefined);
});

function tab({ path, change }) {
  const [sign, word] = CHANGES[change] ?? [];
  const bringBack = { [say("Bring it back")]: () => (tell("deleted", null), revert(path)), [say("Close")]: () => tell("deleted", null) };
  const explain = () => tell("deleted", say("The draft deletes {path}.", { path }), { tone: "", actions: bringBack });
  const onclick = change === "deleted" ? explain : reporting(() => open(path));
  const attributes = { type: "button", class: change, title: word ? `${path} (${word})` : path, "aria-current": path === current && "true", onclick };
  return h("button", attributes, sign && h("span", { class: `change ${change}`, "aria-hidden": "true" }, sign), h("span", {}, path.split("/").at(-1)));
}

let drawn;
function draw() {
  const listed = new Map([...pages.keys(), current].filter(Boolean).map((path) => [path, { path, change: null }]));
  for (const { path, change } of draft.files) listed.set(path, { path, change });
  const files = [...listed.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  part("revert").disabled = !listed.get(current)?.change;
  if (drawn === (drawn = JSON.stringify([files, current]))) return;
  part("files").replaceChildren(...files.map(tab));
  part("files").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

document.addEventListener("galley:draft", draw);
document.addEventListener("galley:file", draw);

const adding = part("add-dialog").querySelector("form");
followTemplateChoice(adding);
for (const button of document.querySelectorAll("[data-add]")) button.addEventListener("click", () => part("add-dialog").showModal());
adding.elements.path.addEventListener("input", async ({ target }) => {
  const { pages: paths = [] } = await knownNames(pages.has(current) ? current : `${draft.folders[0]}index.rst`).catch(() => ({}));
  const fitting = paths.filter((path) => path.toLowerCase().includes(target.value.trim().toLowerCase()));
  target.list.replaceChildren(...fitting.slice(0, MOST_SUGGESTIONS).map((value) => h("option", { value })));
});
onSubmit(adding, async (values) => {
  const { path, notice } = values.template ? await pages.act("/pages", pageRequest(values)) : values;
  await open(path);
  tell("template", notice, { tone: "" });
  part("add-dialog").close();
  view.focus();
});

const renaming = part("rename-dialog").querySelector("form");
part("rename").addEventListener("click", () => {
  renaming.elements.new_path.value = renaming.elements.path.value = current;
  part("rename-dialog").showModal();
});
onSubmit(renaming, ({ path, new_path }) => pages.request({ kind: "rename", path, new_path }));

part("revert").addEventListener("click", () => revert(current));
part("delete").addEventListener("click", reporting(async () => {
  if (await pages.request({ kind: "delete", path: current })) await open();
}));
