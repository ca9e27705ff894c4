// Ways into a draft: the form of templates, and "Edit this page".
import { call } from "../galley/api.js";
import { followTemplateChoice, onSubmit, pageRequest } from "./dialogs.js";

for (const form of document.querySelectorAll("form[data-start]")) {
  if (form.elements.template) followTemplateChoice(form);
  onSubmit(form, async (values) => {
    const project = document.querySelector("[data-project-choice]")?.value ?? values.project;
    const { id, url, notice } = await call("POST", "/drafts", { ...pageRequest(values), project });
    if (notice) sessionStorage.setItem(`galley-notice ${id}`, notice);
    // The server's own idea of its address may be another origin, which would not have this browser's drafts.
    const { pathname, search } = new URL(url);
    location["atOnce" in form.dataset ? "replace" : "assign"](pathname + search);
  });
  if ("atOnce" in form.dataset) form.requestSubmit();
}
