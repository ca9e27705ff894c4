// The workspace's GitHub section: send fixes as suggestions, commit to one's own pull request, send again.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { ask, place, write } from "../reviews/state.js";
import { allowLink } from "./allow.js";
import { pushDialog } from "./push-dialog.js";

const section = document.querySelector("[data-github]");
const dialog = document.querySelector("[data-commit]");
const [suggest, commit, again, status, alert] = ["[data-suggest-fixes]", "[data-open-commit]", "[data-send-again]", "[role=status]", "[role=alert]"].map((each) => section.querySelector(each));
const [onTheWay, left] = ["[data-on-the-way]", "[data-left]"].map((each) => section.querySelector(each));
let state, latest;

const choice = (name, value, checked, ...about) => h("label", {}, h("input", { type: "checkbox", name, value, checked }), about);

function openCommit() {
  const { fixes_to_commit: fixes, suggestions_to_commit: suggestions } = state;
  const choices = suggestions.map(({ id, author, path, line, text }) =>
    choice("suggestion", id, false, h("span", { class: "grow", title: path }, h("b", {}, author), ` ${path.split("/").at(-1)}:${line}`), h("span", { class: "grow mono muted", title: text }, text.trim() || (text ? say("(blank)") : say("(remove these lines)")))),
  );
  for (const { key, path, line, message } of state.findings_to_commit) {
    const where = h("span", { class: "grow", title: path }, h("b", {}, "Galley"), ` ${path.split("/").at(-1)}:${line}`);
    choices.push(choice("finding", key, false, where, h("span", { class: "muted github-finding" }, message)));
  }
  if (fixes) choices.unshift(choice("fixes", "yes", true, h("span", {}, say("Automatic fixes ({fixes})", { fixes }))));
  dialog.querySelector("[data-choices]")?.replaceChildren(...choices);
  dialog.showModal();
}

const send = (fields) => ask("POST", "/github/commit", { message: fields.get("message"), fixes: fields.has("fixes"), suggestions: fields.getAll("suggestion").map(Number), findings: fields.getAll("finding") });
let reopen = pushDialog(dialog, "#commit", send);

function leftComment({ id, url, unauthorized }) {
  const dismiss = h("button", { type: "button", class: "link" }, say("Leave it"));
  onClick(dismiss, () => ask("DELETE", `/github/left/${id}`));
  const link = h("a", { href: url, target: "_blank", rel: "noopener" }, say("View it"));
  return h("p", {}, say("A comment that you deleted is still on GitHub. "), link, unauthorized && [" · ", allowLink("")], " · ", dismiss);
}

const unsentState = (id) => h("p", {}, h("a", { href: `#thread-${id}` }, say("A thread that you resolved or reopened is unchanged on GitHub.")));

async function draw() {
  const request = (latest = ask("GET", `/github?revision=${place.revision}`).catch(() => state));
  const answer = await request;
  if (request !== latest || !answer) return;
  state = answer;
  suggest.textContent = say("Suggest the automatic fixes ({count})", { count: state.fixes_to_suggest });
  suggest.hidden = !state.fixes_to_suggest;
  commit.hidden = !(state.fixes_to_commit || state.suggestions_to_commit.length || state.findings_to_commit.length);
  again.hidden = !(state.undelivered || state.states_not_sent.length);
  onTheWay.textContent = state.on_the_way ? say("On the way to GitHub: {count}", { count: state.on_the_way }) : "";
  left.replaceChildren(...state.left_on_github.map(leftComment), ...state.states_not_sent.map(unsentState));
  alert.textContent = state.undelivered ? `${say("Something was not delivered.")} ${state.undelivered}` : "";
  section.hidden = suggest.hidden && commit.hidden && again.hidden && !(status.textContent || onTheWay.textContent || left.childElementCount);
  if (reopen && !commit.hidden) openCommit();
  reopen = false;
}

function onClick(button, action) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    await action().then(draw, (error) => (alert.textContent = error.message));
    button.disabled = false;
  });
}

onClick(suggest, async () => {
  const { added } = await write("POST", "/github/suggest-fixes", {});
  status.textContent = say("Suggestions added to your review: {added}.", { added });
});
onClick(again, () => write("POST", "/github/retry", {}));
commit.addEventListener("click", openCommit);
for (const type of ["galley:review", "galley:pages"]) document.addEventListener(type, draw);
