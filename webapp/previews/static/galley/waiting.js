// Load a waiting page again. At an address with a #fragment a <meta> refresh only scrolls, and a reload
// does not scroll to the fragment. So leave by way of an address that differs in its query.
function loadAgain() {
  const wanted = location.href;
  history.replaceState(null, "", location.search ? `${location.search}&` : "?");
  location.replace(wanted);
}
const seconds = document.querySelector("[data-reload-after]")?.dataset.reloadAfter;
if (seconds) setTimeout(loadAgain, Number(seconds) * 1000);

// The server never sees the fragment, but a browser carries a form's own through the redirect.
document.addEventListener("submit", ({ target }) => (target.action = target.action.split("#")[0] + location.hash));
for (const link of document.querySelectorAll("a[data-same-page]")) link.hash = location.hash;
