// The dialog that assigns reviewers to one row of the inbox.
import { call } from "../galley/api.js";

const dialog = document.querySelector("dialog[data-assigning]");
const { inbox: project, user } = document.querySelector("[data-inbox]").dataset;
const boxes = [...document.querySelectorAll("dialog[data-assigning] input[type=checkbox]")];
const typed = dialog?.querySelector("input[type=text]");
const isAssigned = (row, box) => row.dataset.assigned.split(" ").includes(box.value);
let number;

/** Resolves to what went wrong, or to "". */
async function send(pr, name, assigned) {
  const problem = await call("PUT", `/projects/${project}/inbox/${pr}/reviewers`, { name, assigned }).then(() => "", (error) => error.message);
  document.dispatchEvent(new CustomEvent("galley:assigned"));
  return problem;
}

async function sendBox(box) {
  const problem = await send(number, box.dataset.name, box.checked);
  dialog.querySelector("[role=alert]").textContent = problem;
  if (problem) box.checked = !box.checked;
  return !problem;
}

const folded = (text) => text.normalize("NFKC").trim().toLowerCase().replace(/^@/, "");

function narrow() {
  for (const box of boxes) box.closest("label").hidden = !folded(box.dataset.name).includes(folded(typed.value));
}

export function chooseReviewers(row) {
  if (!dialog || !row) return;
  number = row.dataset.pr;
  dialog.querySelector("[data-pull]").textContent = `#${number} ${row.querySelector("a").textContent}`;
  dialog.querySelector("[role=alert]").textContent = typed.value = "";
  for (const box of boxes) box.checked = isAssigned(row, box);
  narrow();
  dialog.showModal();
}

export async function toggleMyself(row) {
  const own = boxes.find((box) => box.value === user);
  return own && row ? send(row.dataset.pr, own.dataset.name, !isAssigned(row, own)) : "";
}

for (const box of boxes) box.addEventListener("change", () => sendBox(box));
typed?.addEventListener("input", narrow);
typed?.addEventListener("keydown", async (event) => {
  if (event.key !== "Enter" || event.isComposing || !typed.value.trim()) return;
  const shown = boxes.filter((box) => !box.closest("label").hidden);
  const box = shown.find((each) => folded(each.dataset.name) === folded(typed.value)) ?? shown[0];
  if (!box) return;
  box.checked = !box.checked;
  if (await sendBox(box)) dialog.close();
});
