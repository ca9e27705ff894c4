// The editor's page: the draft's name, sharing, finishing, and the file to start with.
import { say } from "../galley/say.js";
import { showConflicts, watchBase } from "./base.js";
import { onSubmit } from "./dialogs.js";
import { ask, draft, part, reporting, tell } from "./draft.js";
import { current, open, pages, preview, view } from "./editor.js";
import "./files.js";
import "./history.js";
import "./pictures.js";
import "./translator.js";

let otherFiles;

function drawDraft() {
  const title = pages.actions.on()?.title || draft.title;
  if (document.activeElement !== part("title")) part("title").value = title;
  document.title = `${title} · Galley`;
  part("base").textContent = `${draft.pr ? `#${draft.pr}` : draft.branch} ${draft.base.slice(0, 7)}`;
  part("share").textContent = draft.shared_url ? say("Shared") : say("Share");
  for (const each of document.querySelectorAll("[data-while-shared]")) each.hidden = !draft.shared_url;
  part("while-private").hidden = Boolean(draft.shared_url);
  Object.assign(part("shared-link"), { href: draft.shared_url ?? "", textContent: draft.shared_url });
  showConflicts(open);
  // The page on show may refer to whatever else has changed.
  const others = JSON.stringify([current, draft.base, draft.files.filter((file) => file.path !== current)]);
  if (otherFiles?.startsWith(`[${JSON.stringify(current)},`) && others !== otherFiles) preview.soon();
  otherFiles = others;
}

document.addEventListener("galley:draft", drawDraft);
document.addEventListener("galley:file", drawDraft);
part("title").addEventListener("change", reporting(({ target }) => pages.request({ kind: "title", title: target.value })));

part("share").addEventListener("click", () => part("share-dialog").showModal());
onSubmit(part("share-dialog").querySelector("form"), async ({ method }) => {
  if (method === "PUT") await pages.requireSaved();
  await ask(method, "/share");
});

onSubmit(part("discard-dialog").querySelector("form"), async () => {
  await ask("DELETE", "");
  pages.forget();
  location.assign(`/${draft.project}/drafts/`);
});
part("discard").addEventListener("click", () => part("discard-dialog").showModal());

const finish = reporting((how) => pages.requireSaved().then(() => location[how](part("finish").href)));
part("finish").addEventListener("click", (event) => (event.preventDefault(), finish("assign")));

document.body.dataset.pane = "source";
for (const button of document.querySelectorAll("[data-show-pane]")) {
  button.addEventListener("click", () => (document.body.dataset.pane = button.dataset.showPane));
}
part("toggle-other").addEventListener("click", ({ currentTarget }) => {
  currentTarget.ariaPressed = String(!document.body.classList.toggle("one-language"));
});

const catchUp = () => pages.refresh().catch(() => {}); // saving says so if Galley cannot be reached
addEventListener("focus", catchUp);
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
watchBase(async () => {
  await pages.act("/update");
  if (draft.conflicts[0]?.kind === "lines") await open(draft.conflicts[0].path);
});

const asked = new URLSearchParams(location.search);
drawDraft();
tell("template", sessionStorage.getItem(`galley-notice ${draft.id}`), { tone: "" });
sessionStorage.removeItem(`galley-notice ${draft.id}`);
await open(asked.get("path") ?? pages.unsaved[0]?.path, asked.get("docname") ?? "").catch((error) => (tell("action", error.message), open().catch(() => open(null))));
if (asked.has("finish")) finish("replace");
const line = Number(asked.get("line"));
if (pages.has(current) && Number.isInteger(line) && line > 0) {
  view.dispatch({ selection: { anchor: view.state.doc.line(Math.min(line, view.state.doc.lines)).from }, scrollIntoView: true });
}
