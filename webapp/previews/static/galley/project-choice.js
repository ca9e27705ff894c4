// Choosing a project on the home page swaps the parts that differ by project, and keeps what has been typed.
import { say } from "./say.js";

const choice = document.querySelector("[data-project-choice]");

choice?.addEventListener("change", async () => {
  const slug = choice.value;
  const address = `/?project=${encodeURIComponent(slug)}`;
  const html = await fetch(address).then((response) => (response.ok ? response.text() : null), () => null);
  if (html === null || choice.value !== slug) return;
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of document.querySelectorAll("[data-of-project]")) {
    const fresh = page.querySelector(`[data-of-project="${part.dataset.ofProject}"]`);
    if (part.matches("input")) part.placeholder = fresh.placeholder;
    else part.replaceChildren(...fresh.childNodes);
    part.closest("form")?.dispatchEvent(new Event("change"));
  }
  document.body.dataset.projectQuery = page.body.dataset.projectQuery;
  history.replaceState(null, "", address);
});

const form = choice?.form;
const typed = form?.querySelector("[name=pr]");
const usual = typed?.placeholder;

function nameWhatIsTyped() {
  typed.placeholder = typed.ariaLabel = form.querySelector("[name=kind]").value === "branch" ? say("Name of a branch or tag") : usual;
}
if (form) {
  form.addEventListener("change", nameWhatIsTyped);
  nameWhatIsTyped();
}
