// The review as the server has it, kept fresh. `galley:review` is dispatched on the document with each change.
import { call } from "../galley/api.js";
import { watch } from "../galley/events.js";

const RETRY_MS = 5000;

const { key, revision, user, canReview } = document.querySelector("[data-margin]").dataset;
export const viewer = { id: user, canReview: canReview !== undefined };
export const place = { key, revision };
export const review = { version: "", outdated: false, threads: [], reviews: [], dismissed: [], viewed: [], renamed: {}, since_last_review: null };
let [asked, answered] = [0, 0];

export const ask = (method, path, body) => call(method, `/previews/${key}${path}`, body && { revision, ...body });

export async function refresh() {
  const number = ++asked;
  const answer = await ask("GET", `/review?revision=${revision}&seen=${review.version}`);
  if (number < answered || !answer.threads) return;
  answered = number;
  Object.assign(review, answer);
  document.dispatchEvent(new CustomEvent("galley:review", { detail: review }));
}

/** Only the write can fail: if the news of it does not arrive, the next look brings it. */
export async function write(method, path, body) {
  const answer = await ask(method, path, body).catch((error) => {
    if (method !== "DELETE" || error.status !== 404) throw error; // else an earlier try has deleted it
  });
  await refresh().catch(() => {});
  return answer;
}

/** Reads the review now, and again whenever it or the pull request changes. */
export function poll() {
  const look = () => (document.hidden && review.version ? null : refresh().catch(() => RETRY_MS));
  look();
  for (const kind of ["review", "preview"]) watch(`${kind}:${key}`, look);
}

export function signIn() {
  location.assign(`/accounts/login/?next=${encodeURIComponent(location.pathname + location.search + location.hash)}`);
}
