// In the workspace of their own shared draft, an author accepts a suggestion with one click.
import { call } from "../galley/api.js";
import { h } from "../galley/dom.js";
import { watch } from "../galley/events.js";
import { say } from "../galley/say.js";

const draftId = document.querySelector("meta[name=own-draft]").content;

/** Shows the revision that holds the change, as soon as there is one. */
async function showWhenBuilt(path) {
  const { progress, topic } = document.querySelector("[data-progress]").dataset;
  const hasEnded = async () => ["ready", "failed"].includes((await (await fetch(progress)).json()).status);
  let stop = () => {};
  await new Promise((ended) => (stop = watch(topic, async () => (await hasEnded()) && ended(null))));
  stop();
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
