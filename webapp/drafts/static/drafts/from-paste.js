// Carry pasted text into a draft.
import { call } from "../galley/api.js";
import { request } from "../galley/paste.js";

const problem = document.querySelector("[data-paste] [data-problem]");

document.querySelector("[data-paste-to-draft]").addEventListener("click", async ({ currentTarget: button }) => {
  button.disabled = true;
  try {
    const { pathname, search } = new URL((await call("POST", "/drafts", request())).url);
    location.assign(pathname + search);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: error.message });
  }
  button.disabled = false;
});
