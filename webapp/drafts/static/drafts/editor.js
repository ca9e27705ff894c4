// The editor: one CodeMirror view that shows each open page in turn, beside its preview.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { Source } from "../galley/source.js";
import { EditorView, keymap } from "../vendor/codemirror.min.js";
import { ask, draft, fetchFile, part, reporting } from "./draft.js";
import { changesOf, difference, step } from "./edits.js";
import { isCatalog, isRst } from "./languages.js";
import { Pages } from "./pages.js";
import { selectNextPlace } from "./places.js";
import { Preview } from "./preview.js";
import { editorState } from "./setup.js";

const NAMES_FRESH_MS = 30_000;
export const view = new EditorView({ parent: part("editor") });
export const preview = new Preview(view);
/** The path on show: a page, a picture, or null. `galley:file` is dispatched on the document when it changes. */
export let current = null;
let opening, names, cursorFrame;

export function knownNames(path = current) {
  if (names?.path !== path || Date.now() - names.at > NAMES_FRESH_MS) {
    names = { path, at: Date.now(), answer: ask("GET", `/names?${new URLSearchParams({ path })}`) };
    names.answer.catch(() => (names = null));
  }
  return names.answer;
}

/** Asks the server about the text, and applies its answer unless the text has changed meanwhile. */
const rewriting = (route, changes, more = () => ({})) =>
  reporting(async () => {
    const [path, { doc }] = [current, view.state];
    const answer = await ask("POST", route, { path, docname: preview.docname, source: doc.toString(), ...more() });
    if (path !== current || !view.state.doc.eq(doc) || view.composing) {
      throw new Error(say("The text changed meanwhile. Try again."));
    }
    view.dispatch(step(changes(doc.toString(), answer)));
    view.focus();
  });

const command = (name) =>
  rewriting(
    "/command",
    (text, { edits }) => changesOf(new Source(text), edits),
    () => ({ command: name, line: view.state.doc.lineAt(view.state.selection.main.head).number }),
  );

/** @type {Record<string, [key: string | null, run: () => unknown]>} */
const TOOLS = {
  "fit-underline": ["Mod-Alt-u", command("fit-underline")],
  "realign-table": ["Mod-Alt-a", command("realign-table")],
  "fix-all": ["Mod-Alt-f", rewriting("/fix", (text, { source }) => difference(text, source))],
  "fix-older": [null, rewriting("/fix", (text, { source }) => difference(text, source), () => ({ older_too: true }))],
  "next-place": ["F2", () => (selectNextPlace(view), view.focus())],
};
for (const [name, [, run]] of Object.entries(TOOLS)) part(name).addEventListener("click", run);
/** @type {(typeof TOOLS)[string]} */
const SAVE = ["Mod-s", () => pages.save()];
const keys = [...Object.values(TOOLS), SAVE].filter(([key]) => key).map(([key, run]) => ({ key, run: () => (run(), true) }));

function updated(path, update) {
  if (path !== current) return; // the view is hidden, and still holds the last page shown
  const page = pages.get(path);
  page.state = update.state;
  if (update.docChanged) {
    pages.edited(page);
    preview.soon();
  } else if (update.selectionSet && !view.composing) {
    cancelAnimationFrame(cursorFrame);
    cursorFrame = requestAnimationFrame(() => preview.sync.followCursor());
  }
  document.dispatchEvent(new CustomEvent("galley:edit", { detail: update }));
}

export const pages = new Pages({
  state: (path, text) =>
    editorState(path, text, knownNames, [keymap.of(keys), EditorView.updateListener.of((update) => updated(path, update))]),
  change(page, change) {
    if (page.path === current) return view.dispatch(change);
    page.state = page.state.update(change).state;
    if (change.changes) pages.edited(page);
  },
  close(page, successor = null) {
    pages.delete(page.path);
    if (page.path === current) show(successor);
  },
  /** A picture has no page that could follow it. */
  acted(path, newPath = path) {
    if (path && path === current && !pages.has(path)) open(newPath).catch(() => show(null));
  },
});

function show(path, picture, docname) {
  const page = pages.get(path);
  if (pages.has(current)) pages.get(current).scrolled = view.scrollSnapshot();
  current = path;
  document.body.dataset.showing = page ? "page" : picture ? "picture" : "nothing";
  part("picture").replaceChildren(picture ? h("img", { src: picture, alt: path }) : "");
  if (page) {
    view.setState(page.state);
    if (page.scrolled) view.dispatch({ effects: page.scrolled });
    part("fit-underline").hidden = !isRst(path);
    if (!page.scrolled) selectNextPlace(view);
    if (matchMedia("(pointer: fine)").matches) view.focus();
  }
  history.replaceState(null, "", path ? `?${new URLSearchParams({ path })}` : location.pathname);
  preview.open(page ? path : null, docname);
  document.dispatchEvent(new CustomEvent("galley:file"));
}

/** Any page or picture of the draft or its base; with no path, the draft's first. `docname` picks one of a catalog's pages. */
export async function open(path = firstFile(), docname = "") {
  const request = (opening = pages.has(path) || !path ? { path } : fetchFile(path));
  const file = await request;
  if (request !== opening) return;
  if (file.source === null && isCatalog(path)) file.source = ""; // the first translation makes the file
  if (file.source === null) throw new Error(file.message);
  if (file.source !== undefined && !pages.has(file.path)) pages.add(file.path, file);
  show(file.path, file.picture, docname);
}

function firstFile() {
  const files = draft.files.filter((file) => file.change !== "deleted");
  const written = files.filter((file) => /\.(rst|md|ipynb|po)$/.test(file.path));
  return (written.find((file) => file.change === "added") ?? written[0] ?? files[0])?.path ?? null;
}
