// Pictures and formulas take their room late, and would push the change that a page opened at out of the window.
const READERS_MOVES = ["wheel", "touchstart", "pointerdown", "keydown"];

/** Keeps an element in the window as its panes grow, until the reader moves. Returns a function that lets go. */
export function holdInView(element, articles) {
  const listening = new AbortController();
  const heights = () => articles.map((each) => each.offsetHeight).join();
  let known = heights();

  function isInView() {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  const observer = new ResizeObserver(() => {
    known = heights();
    if (!isInView()) element.scrollIntoView({ block: "center" });
  });

  function letGo() {
    listening.abort();
    observer.disconnect();
  }

  const options = { capture: true, passive: true, signal: listening.signal };
  for (const type of READERS_MOVES) addEventListener(type, letGo, options);
  // A link to a thread, or the browser's own search, scrolls with none of those.
  addEventListener("scroll", () => heights() === known && !isInView() && letGo(), options);
  for (const article of articles) observer.observe(article);
  return letGo;
}
