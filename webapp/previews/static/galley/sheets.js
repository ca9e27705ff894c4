// Fetch the sheet of a page, or take the one that was fetched ahead of the reader.
const MOST_AHEAD = 4;
const FRESH_MS = 120_000;

/** @type {Map<string, {html: Promise<string | null>, at: number}>} */
const ahead = new Map();

const isFresh = (kept) => kept && performance.now() - kept.at < FRESH_MS;

function request(url) {
  const answer = fetch(url, { headers: { "Galley-Part": "sheet" }, redirect: "error" });
  return answer.then((response) => (response.status === 200 ? response.text() : null)).catch(() => null);
}

export function prefetchSheet(url) {
  if (isFresh(ahead.get(url.href)) || navigator["connection"]?.saveData) return;
  ahead.set(url.href, { html: request(url), at: performance.now() });
  if (ahead.size > MOST_AHEAD) ahead.delete(ahead.keys().next().value);
}

/** Null if the server has anything else to say, which the whole page will then show. */
export async function fetchSheet(url) {
  const kept = ahead.get(url.href);
  ahead.delete(url.href);
  const html = isFresh(kept) ? await kept.html : null;
  // A page that failed or was not ready then may well be by now.
  return html?.includes('id="sheet-data"') ? html : request(url);
}

export const forgetSheets = () => ahead.clear();
