// The draft as the server last described it, and the ways to ask the server and to tell the writer.
import { call } from "../galley/api.js";
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";

const PATIENCE_MS = 100_000; // longer than the server waits for any job

export const part = (name) => document.querySelector(`[data-${name}]`);
export const draft = JSON.parse(document.getElementById("draft-data").textContent);

/** Takes a newer description. `galley:draft` is then dispatched on the document. */
export function learn(answer) {
  if (answer.id === draft.id && answer.version >= draft.version) {
    Object.assign(draft, answer);
    document.dispatchEvent(new CustomEvent("galley:draft"));
  }
  return answer;
}

/** A connection that has gone silent counts as lost. */
export function ask(method, path, body) {
  return new Promise((resolve, reject) => {
    const silence = Object.assign(new Error(say("Galley does not answer.")), { code: "offline" });
    const timer = setTimeout(reject, PATIENCE_MS, silence);
    call(method, `/drafts/${draft.id}${path}`, body).then(learn).then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** A file as the server has it now; `source` is null if there is none. */
export function fetchFile(path) {
  return ask("GET", `/files?${new URLSearchParams({ path })}`).catch((error) => {
    if (error.status === 404) return { path, source: null, blob: "", message: error.message };
    throw error;
  });
}

/** Whether the same request may succeed later. */
export const isPassing = (error) => error.code === "offline" || error.status >= 500 || error.status === 429;

const notices = new Map();

/** One notice for each `topic`; a null message takes it away. `actions` are buttons, as names and functions. */
export function tell(topic, message, { tone = "bad", actions = null } = {}) {
  if (!message) return notices.get(topic)?.remove();
  const button = ([name, onclick]) => h("button", { type: "button", onclick }, name);
  const buttons = Object.entries(actions ?? { [say("Close")]: () => tell(topic, null) }).map(button);
  const notice = h("div", { class: `notice ${tone}`, "data-topic": topic }, h("span", {}, message), buttons);
  const shown = notices.get(topic);
  if (shown?.isConnected && shown.isEqualNode(notice) && !actions) return;
  shown?.isConnected ? shown.replaceWith(notice) : part("notices").append(notice);
  notices.set(topic, notice);
}

/** For a button's listener: whatever goes wrong is shown. */
export const reporting = (action) => async (...values) => {
  tell("action", null);
  try {
    await action(...values);
  } catch (error) {
    tell("action", error.message);
  }
};
