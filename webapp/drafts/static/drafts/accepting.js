// In the workspace of their own shared draft, an author accepts a suggestion with one click.
import { call } from "../galley/api.js";
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";

const LOOK_MS = 300;
const draftId = document.querySelector("meta[name=own-draft]").content;

/** Shows the revision that holds the change, as soon as there is one. */
async function showWhenBuilt(path) {
  const address = document.querySelector("[data-progress]").dataset.progress;
  const state = await fetch(address).then((response) => response.json()).catch(() => null);
  if (!["ready", "failed"].includes(state?.status)) return setTimeout(showWhenBuilt, LOOK_MS, path);
  const url = new URL(location.href);
  url.hash = "";
  url.searchParams.delete("revision");
  url.searchParams.set("path", path);
  location.assign(url);
}

document.addEventListener("galley:thread-card", ({ detail: { thread, card, comments } }) => {
  if (thread.resolved || thread.outdated || thread.docstring) return;
  for (const { comment, element } of comments.filter((each) => each.comment.suggestion !== null)) {
    const onclick = async ({ currentTarget: button }) => {
      button.disabled = true;
      try {
        await showWhenBuilt((await call("POST", `/drafts/${draftId}/suggestions/${comment.id}`)).path);
      } catch (error) {
        card.querySelector("[role=alert]").textContent = error.message;
        button.disabled = false;
      }
    };
    element.append(h("div", { class: "row" }, h("button", { type: "button", class: "primary", onclick }, say("Accept suggestion"))));
  }
});
