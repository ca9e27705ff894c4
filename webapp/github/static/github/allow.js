import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";

/** A link that asks GitHub for the right to write as this person, and comes back to `fragment` of this page. */
export function allowLink(fragment) {
  const next = encodeURIComponent(location.pathname + location.search + fragment);
  return h("a", { href: `/accounts/github/write/?next=${next}` }, say("Allow on GitHub"));
}
