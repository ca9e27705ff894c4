// The workspace's GitHub section: send fixes as suggestions, commit to one's own pull request, send again.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { ask, place, write } from "../reviews/state.js";
import { pushDialog } from "./push-dialog.js";

const section = document.querySelector("[data-github]");
const dialog = document.querySelector("[data-commit]");
const [suggest, commit, again, status, alert] = ["[data-suggest-fixes]", "[data-open-commit]", "[data-send-again]", "[role=status]", "[role=alert]"].map((each) => section.querySelector(each));
let state, latest;

const choice = (name, value, checked, ...about) => h("label", {}, h("input", { type: "checkbox", name, value, checked }), about);

function openCommit() {
  const { fixes_to_commit: fixes, suggestions_to_commit: suggestions } = state;
  const choices = suggestions.map(({ id, author, path, line, text }) =>
    choice("suggestion", id, false, h("span", { class: "grow", title: path }, h("b", {}, author), ` ${path.split("/").at(-1)}:${line}`), h("span", { class: "grow mono muted", title: text }, text.trim() || say("(remove these lines)", "（删除这些行）"))),
  );
  if (fixes) choices.unshift(choice("fixes", "yes", true, h("span", {}, say(`Automatic fixes (${fixes})`, `自动修复（${fixes} 处）`))));
  dialog.querySelector("[data-choices]")?.replaceChildren(...choices);
  dialog.showModal();
}

const send = (fields) => ask("POST", "/github/commit", { message: fields.get("message"), fixes: fields.has("fixes"), suggestions: fields.getAll("suggestion").map(Number) });
let reopen = pushDialog(dialog, "#commit", send);

async function draw() {
  const request = (latest = ask("GET", `/github?revision=${place.revision}`).catch(() => state));
  const answer = await request;
  if (request !== latest || !answer) return;
  state = answer;
  suggest.textContent = say(`Suggest the automatic fixes (${state.fixes_to_suggest})`, `将自动修复作为建议（${state.fixes_to_suggest} 处）`);
  suggest.hidden = !state.fixes_to_suggest;
  commit.hidden = !(state.fixes_to_commit || state.suggestions_to_commit.length);
  again.hidden = !state.undelivered;
  alert.textContent = state.undelivered ? `${say("A review or reply was not delivered.", "有评审或回复未能送达。")} ${state.undelivered}` : "";
  section.hidden = suggest.hidden && commit.hidden && again.hidden && !status.textContent;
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
  status.textContent = say(`Suggestions added to your review: ${added}.`, `已向你的评审添加 ${added} 条建议。`);
});
onClick(again, () => write("POST", "/github/retry", {}));
commit.addEventListener("click", openCommit);
for (const type of ["galley:review", "galley:pages"]) document.addEventListener(type, draw);
