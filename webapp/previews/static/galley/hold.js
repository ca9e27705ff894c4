// Pictures and formulas take their room late, and would push what the reader was taken to out of the window.
const READERS_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];
let holding = null;

export function letGo() {
  holding?.abort();
}

/** Keeps an element in view as its panes grow, until the reader moves or another element is held. */
export function holdInView(element) {
  letGo();
  const panes = element.closest("[data-panes]");
  if (!panes) return;
  const articles = [...panes.querySelectorAll(".pane > .doc")];
  const heights = () => articles.map((each) => each.offsetHeight).join();
  let known = heights();

  function isInView() {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > Math.max(panes.getBoundingClientRect().top, 0) && top < innerHeight;
  }

  const observer = new ResizeObserver(() => {
    known = heights();
    if (!isInView()) element.scrollIntoView({ block: "center" });
  });
  holding = new AbortController();
  holding.signal.onabort = () => observer.disconnect();
  const options = { capture: true, passive: true, signal: holding.signal };
  for (const type of READERS_MOVES) addEventListener(type, letGo, options);
  // The browser's own search scrolls with none of those.
  addEventListener("scroll", () => heights() === known && !isInView() && letGo(), options);
  for (const article of articles) observer.observe(article);
}
