// Load a working tree's themed page again after a save. The browser keeps its place.
const EVERY_MS = 400;
const { shownRevision } = document.querySelector("script[data-shown-revision]").dataset;

async function look() {
  const state = await fetch("/_state").then((response) => response.json()).catch(() => null);
  if (state?.revision && String(state.revision) !== shownRevision) location.reload();
  else setTimeout(look, EVERY_MS);
}
look();
