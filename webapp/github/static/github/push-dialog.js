// A dialog that asks for a commit and follows it until GitHub has it.
import { call } from "../galley/api.js";
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { allowLink } from "./allow.js";

const LOOK_MS = 500;

async function ended(push, status) {
  while (push.status === "sending") {
    status.textContent = `${say("Sending to GitHub…")} ${push.error?.message ?? ""}`;
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    push = await call("GET", `/github/pushes/${push.id}`).catch(() => push);
  }
  if (push.status === "failed") throw Object.assign(new Error(), push.error, { nextUrl: push.next_url });
  return push;
}

/** `send` takes the form's data and gives a push. `fragment` reopens it on the way back from GitHub. */
export function pushDialog(dialog, fragment, send) {
  const [form, status, alert] = ["form", "[role=status]", "[role=alert]"].map((each) => dialog.querySelector(each));
  dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button.primary");
    [button.disabled, alert.textContent] = [true, ""];
    try {
      const { pr, commit, url, preview_url } = await ended(await send(new FormData(form)), status);
      const done = say("Commit {commit} is on #{pr}.", { commit: commit.slice(0, 7), pr });
      const links = [h("a", { class: "button", href: url }, say("View on GitHub")), h("a", { class: "button primary", href: preview_url }, say("Open its preview"))];
      form.replaceChildren(form.querySelector("h2"), h("p", { role: "status" }, done), h("div", { class: "row" }, h("span", { class: "spacer" }), links));
      links[1].focus();
      dialog.addEventListener("close", () => location.reload());
    } catch (error) {
      [button.disabled, status.textContent, alert.textContent] = [false, "", error.message];
      if (error.code === "github-authorization") alert.append(" ", allowLink(fragment));
      if (error.nextUrl) {
        [status.textContent, alert.textContent] = [error.message, ""];
        button.replaceWith(h("a", { class: "button primary", href: error.nextUrl }, say("Continue on GitHub")));
      }
    }
  });
  const wasAskedFor = location.hash === fragment;
  if (wasAskedFor) history.replaceState(null, "", location.pathname + location.search);
  return wasAskedFor;
}
