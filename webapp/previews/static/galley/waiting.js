import { watch } from "./events.js";

let isLeaving = false;

// Load a waiting page again. At an address with a #fragment a <meta> refresh only scrolls, and a reload
// does not scroll to the fragment. So leave by way of an address that differs in its query.
function loadAgain() {
  if (isLeaving) return; // the address has lost its fragment by now
  isLeaving = true;
  const wanted = location.href;
  history.replaceState(null, "", location.search ? `${location.search}&` : "?");
  location.replace(wanted);
}
const seconds = document.querySelector("[data-reload-after]")?.dataset.reloadAfter;
if (seconds) setTimeout(loadAgain, Number(seconds) * 1000);
// The timer is for progress. The page itself comes as soon as it can be shown.
const { topic, state, stage } = document.querySelector("main[data-topic]")?.dataset ?? {};
if (topic) watch(topic, async () => (await (await fetch(state)).json()).stage !== stage && loadAgain());

// The server never sees the fragment, but a browser carries a form's own through the redirect.
document.addEventListener("submit", ({ target }) => (target.action = target.action.split("#")[0] + location.hash));
for (const link of document.querySelectorAll("a[data-same-page]")) link.hash = location.hash;
