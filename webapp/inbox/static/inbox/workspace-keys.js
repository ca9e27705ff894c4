// From a pull request's workspace back to the inbox as it was left, or on to the next review.
import { onKeys } from "../galley/dom.js";
import { lastPlace } from "./place.js";

const link = document.querySelector("a[data-to-inbox]");
const path = link.getAttribute("href");

link.href = path + (lastPlace(path).search ?? "");
onKeys({
  i: () => location.assign(link.href),
  I: () => location.assign(`${path}next?after=${link.dataset.pr}`),
});
