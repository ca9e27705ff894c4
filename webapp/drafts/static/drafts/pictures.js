// Pictures that are chosen, pasted or dropped go into `images/` beside the page, which then shows them.
import { say } from "../galley/say.js";
import { draft, learn, part, reporting } from "./draft.js";
import { current, open, pages, view } from "./editor.js";
import { step } from "./edits.js";
import { isRst } from "./languages.js";

async function upload(file, path, replace) {
  if (file.size > draft.picture_bytes) {
    const limit = `${draft.picture_bytes / 2 ** 20} MB`;
    throw new Error(say("{name} is over the limit of {limit}.", { name: file.name, limit }));
  }
  await pages.requireSaved();
  const body = new FormData();
  body.append("file", file);
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  const address = `/api/v1/drafts/${draft.id}/pictures?${new URLSearchParams({ path, replace })}`;
  const response = await fetch(address, { method: "POST", headers, body }).catch(() => null);
  const answer = (await response?.json().catch(() => null)) ?? { message: say("Galley cannot be reached.") };
  if (!response?.ok) throw new Error(answer.message);
  return learn(answer).path;
}

/** One that needs no escaping. MyST escapes all but ASCII by itself, and Sphinx then looks for the escaped name. */
function nameFor(page, given) {
  const [, whole, suffix = ""] = /^(.*?)(\.[^.]*)?$/s.exec(given.normalize("NFKC"));
  const words = page && isRst(page) ? whole.match(/[\p{L}\p{N}._-]+/gu) : whole.normalize("NFD").replace(/\p{M}/gu, "").match(/[\w.-]+/g);
  const stem = (words ?? []).join("_").replace(/^\.+/, "");
  return (/\p{L}/u.test(stem) ? stem : ["image", stem].filter(Boolean).join("_")) + suffix.toLowerCase();
}

function insert(relative) {
  const line = view.state.doc.lineAt(view.state.selection.main.head);
  const markup = isRst(current) ? `.. image:: ${relative}` : `![](${relative})`;
  const following = view.state.sliceDoc(line.to + 1, line.to + 2).trim();
  const preceding = line.text.trim() ? "\n\n" : view.state.sliceDoc(line.from - 2, line.from - 1).trim() ? "\n" : "";
  const text = preceding + markup;
  const changes = { from: line.to, insert: text + (following || line.to === view.state.doc.length ? "\n" : "") };
  view.dispatch({ ...step(changes), selection: { anchor: line.to + text.length }, scrollIntoView: true });
  view.focus();
}

const add = reporting(async (files) => {
  const shown = current;
  if (shown && !pages.has(shown)) return open(await upload(files[0], shown, true));
  const folder = shown?.replace(/[^/]*$/, "") ?? draft.folders[0];
  for (const file of files) {
    const path = await upload(file, `${folder}images/${nameFor(shown, file.name)}`, false);
    if (!shown) await open(path);
    else if (shown === current && !shown.endsWith(".ipynb")) insert(path.slice(folder.length));
  }
});

for (const type of ["paste", "drop"]) {
  const receive = (event) => {
    const data = event.clipboardData ?? event.dataTransfer;
    // An office program copies a picture of its text along with the text; a text file is CodeMirror's to read.
    const files = [...data.files].filter((file) => !/\.(rst|md|txt)$/i.test(file.name));
    if (!files.length || (type === "paste" && data.types.includes("text/html") && data.getData("text/plain"))) return;
    event.preventDefault();
    event.stopPropagation();
    const anchor = type === "drop" ? view.posAtCoords(event) : null;
    if (anchor !== null) view.dispatch({ selection: { anchor } });
    add(files);
  };
  part("editor").addEventListener(type, receive, { capture: true });
}
part("picture-input").addEventListener("change", ({ target }) => target.files.length && add([...target.files]).then(() => (target.value = "")));
for (const button of document.querySelectorAll("[data-add-picture]")) button.addEventListener("click", () => part("picture-input").click());
