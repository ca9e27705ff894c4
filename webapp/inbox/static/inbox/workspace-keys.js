// From a pull request's workspace back to the inbox as it was left, or on to the next review.
import { onKeys } from "../galley/dom.js";
import { keepPlace, lastPlace } from "./place.js";

const link = document.querySelector("a[data-to-inbox]");
const path = link.getAttribute("href");

/** Those that were left this way are not offered again until the inbox has been opened. */
function goToNext() {
  const place = lastPlace(path);
  const passed = [...new Set([...(place.passed ?? []), link.dataset.pr])];
  keepPlace(path, { ...place, passed });
  location.assign(`${path}next?but=${passed}`);
}

link.href = path + (lastPlace(path).search ?? "");
onKeys({ i: () => location.assign(link.href), I: goToNext });
