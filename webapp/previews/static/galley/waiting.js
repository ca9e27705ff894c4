// Reload a waiting page. A <meta> refresh will not do: at an address with a #fragment it only scrolls.
const seconds = document.querySelector("[data-reload-after]")?.dataset.reloadAfter;
if (seconds) setTimeout(() => location.reload(), seconds * 1000);

// The server never sees the fragment, but a browser carries a form's own through the redirect.
document.addEventListener("submit", ({ target }) => (target.action = target.action.split("#")[0] + location.hash));
for (const link of document.querySelectorAll("a[data-same-page]")) link.hash = location.hash;
