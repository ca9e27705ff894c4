/** Runs `submit` with a form's values. A refusal is shown in the form, which keeps what was typed. */
export function onSubmit(form, submit) {
  const problem = form.querySelector("[data-problem]");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(form, event.submitter));
    const button = event.submitter ?? form.querySelector("button");
    [button.disabled, problem.hidden] = [true, true];
    try {
      await submit(values);
      if (!("staysOpen" in form.dataset)) form.closest("dialog")?.close();
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: error.message });
    }
    button.disabled = false;
  });
}

/** Shows only the fields of the template that is chosen. */
export function followTemplateChoice(form) {
  function follow() {
    for (const fields of form.querySelectorAll("fieldset[data-for]")) {
      fields.hidden = fields.disabled = !fields.dataset.for.split(" ").includes(form.elements.template.value || "existing");
    }
  }
  form.addEventListener("change", follow);
  follow();
}

/** A template form's values as the API takes them. */
export const pageRequest = (values) => Object.fromEntries(Object.entries(values).filter(([name, value]) => value && name !== "csrfmiddlewaretoken"));

document.addEventListener("click", ({ target }) => {
  target.closest("[data-cancel]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest("button")) menu.open = false;
  }
});
