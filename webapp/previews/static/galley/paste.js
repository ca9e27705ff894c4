// The paste box: render as the reader types, fix in place, and share.
import { level } from "../compare/align.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { Findings } from "./findings.js";
import { chosenPair, counterpartHeading, markLanguage } from "./languages.js";
import { typeset } from "./math.js";
import { Versions } from "./paste-versions.js";
import { say } from "./say.js";
import { Source } from "./source.js";

const PAUSE_MS = 200;
const FORMAT_NAMES = { rst: "reStructuredText", md: "Markdown", ipynb: "Notebook" };
const box = document.querySelector("[data-paste]");
const part = (name) => box.querySelector(`[data-${name}]`);
const [editor, path, format] = ["source", "path", "format"].map((name) => box.querySelector(`[name=${name}]`));
const projectChoice = document.querySelector("[data-project-choice]");
const memory = `galley-paste ${location.pathname.replace(/^\/open$/, "/")}`;
const fields = () => [editor.value, path.value, format.value];
const versions = new Versions(memory, "isShared" in box.dataset ? fields() : null);
let source, pause, stopLevelling, busy, again;

export const request = () => ({
  source: editor.value,
  path: path.value || null,
  format: format.value || null,
  project: projectChoice?.value ?? box.dataset.project,
});

function complain(error) {
  part("problem").hidden = !error;
  part("problem").textContent = error?.message ?? "";
}

/** As if typed, so that one undo takes it back. */
function replace(from, to, text) {
  editor.focus({ preventScroll: true });
  editor.setSelectionRange(from, to);
  if (!document.execCommand(text ? "insertText" : "delete", false, text)) {
    editor.setRangeText(text);
    edited();
  }
  render();
}

const findings = new Findings(part("findings"), {
  onFix(finding) {
    const { from, to, text } = source.edit(finding.fix ?? finding.suggestion);
    if (editor.value === source.text) replace(from, to, text);
  },
  onSelect(finding) {
    const [start, end] = source.range(finding);
    editor.setSelectionRange(start, end);
    editor.focus();
    editor.scrollTop = ((finding.line - 3) / source.lines.length) * editor.scrollHeight;
  },
});

function paneOf(language, heading, { html, notice, origin = "" }) {
  const article = markLanguage(h("article", { class: "doc" }), language);
  article.innerHTML = html ?? "";
  const head = h("header", { class: "pane-head" }, heading, h("span", { class: "muted" }, origin ?? ""));
  const parts = [heading && head, notice && h("p", { class: "pane-notice" }, notice), article];
  return h("section", { class: "pane", "data-side": language.code }, ...parts.filter(Boolean));
}

/** In the order of the project's languages. */
function panesOf(project, answer) {
  const { counterpart } = answer;
  return answer.languages.flatMap((language) => {
    if (language.code === counterpart?.language) return paneOf(language, counterpartHeading(answer, project), counterpart);
    if (language.code !== answer.language) return [];
    const name = counterpart && h("b", { lang: language.tag }, language.name);
    return paneOf(language, name, { html: answer.html, notice: answer.error });
  });
}

function showFormat(asked, answer) {
  const [said, button] = part("format").children;
  const name = FORMAT_NAMES[answer.format];
  const byPath = Boolean(asked.path?.trim());
  const other = answer.format === "rst" ? "md" : "rst";
  if (byPath) said.textContent = say("Read as {name}, going by the path.", { name });
  else if (asked.format) said.textContent = say("Read as {name}.", { name });
  else said.textContent = say("Detected as {name}.", { name });
  const textContent = say("Read it as {name}", { name: FORMAT_NAMES[other] });
  Object.assign(button, { textContent, value: other, hidden: byPath || answer.format === "ipynb" });
  part("format").hidden = false;
}

function showVersions() {
  if (!versions.shared) return;
  const shared = say("Shared text");
  const own = (index) => say("Your edits") + (versions.own.length > 1 ? ` ${index + 1}` : "");
  const choice = (name, version) =>
    h("button", { type: "button", "aria-pressed": String(version === versions.current), onclick: () => open(version) }, name);
  const note = say("Your edits are kept in this tab, and do not change what the link shows.");
  const choices = [choice(shared, versions.shared), ...versions.own.map((each, index) => choice(own(index), each))];
  const hadFocus = part("versions").contains(document.activeElement);
  part("title").textContent = versions.current === versions.shared ? shared : own(versions.own.indexOf(versions.current));
  part("versions").replaceChildren(...choices, h("span", {}, note));
  part("versions").hidden = !versions.own.length;
  if (hadFocus) part("versions").querySelector("[aria-pressed=true]").focus();
}

function open(version) {
  versions.current = version;
  if (version) [editor.value, path.value, format.value] = version;
  part("shared").hidden = true;
  showVersions();
  render();
}

function show(asked, answer) {
  stopLevelling?.();
  showFormat(asked, answer);
  const wasPicking = document.activeElement.matches("[data-pair-of]");
  part("panes").replaceChildren(...panesOf(asked.project, answer));
  if (wasPicking) part("pair-of")?.focus();
  const articles = [...part("panes").querySelectorAll(".pane > .doc")];
  const article = articles.find((each) => each.parentElement.dataset.side === answer.language);
  part("panes").hidden = part("findings").hidden = false;
  part("fix-all").disabled = !answer.findings.some((each) => each.fix);
  source = new Source(asked.source);
  findings.show({ findings: answer.findings, source, article, path: answer.path });
  typeset(part("panes"));
  stopLevelling = answer.html && answer.counterpart?.html ? level(...articles) : null;
}

// One request at a time, so that a slow answer can never overwrite a newer one.
async function render() {
  clearTimeout(pause);
  again = busy;
  if (busy) return;
  const asked = request();
  const filled = box.classList.toggle("filled", Boolean(asked.source.trim()));
  part("share").disabled = !filled;
  if (!filled) {
    part("panes").hidden = part("findings").hidden = part("format").hidden = part("fix-all").disabled = true;
    return complain(null);
  }
  busy = true;
  await call("POST", "/render", { ...asked, pair: chosenPair(asked.project) }).then((answer) => (complain(null), show(asked, answer)), complain);
  busy = false;
  if (again) render();
}

function edited(event) {
  part("shared").hidden = true;
  if (editor.value.startsWith("\ufeff")) editor.value = editor.value.slice(1);
  clearTimeout(pause);
  if (!event?.isComposing) pause = setTimeout(render, event?.inputType === "insertFromPaste" ? 0 : PAUSE_MS);
  versions.edit(fields());
  showVersions();
}

for (const field of [editor, path, format, projectChoice]) field?.addEventListener("input", edited);
editor.addEventListener("compositionend", () => edited());
editor.addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  try {
    replace(0, editor.value.length, new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
  } catch {
    complain(new Error(say("{name} is not UTF-8. Save it as UTF-8.", { name: file.name })));
  }
});
part("format").lastElementChild.addEventListener("click", ({ currentTarget }) => {
  format.value = /** @type {HTMLButtonElement} */ (currentTarget).value;
  edited();
  render();
});
part("panes").addEventListener("change", render);
part("fix-all").addEventListener("click", () => {
  const asked = request();
  const apply = (answer) => editor.value === asked.source && replace(0, asked.source.length, answer.source);
  call("POST", "/fix", asked).then(apply, complain);
});
part("share").addEventListener("click", () => {
  call("POST", "/pastes", request()).then(({ url }) => {
    Object.assign(part("shared").querySelector("a"), { href: url, textContent: url });
    part("shared").hidden = false;
    navigator.clipboard?.writeText(url).catch(() => {});
  }, complain);
});

open(versions.current);
