// Runs in every page of the browser benchmark. It times a key press, or else the page's own address being
// entered, up to the first frame that shows what `sessionStorage.goal` describes.
const now = () => performance.timeOrigin + performance.now();

addEventListener("keydown", ({ timeStamp }) => (sessionStorage.started = performance.timeOrigin + timeStamp), true);

function isInView(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

/** Each wish is a selector, words that its element has, and whether that must be in the window. */
function isShown([selector, words, inView]) {
  return [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(words) && (!inView || isInView(each)));
}

function look() {
  if (!sessionStorage.goal || !JSON.parse(sessionStorage.goal).every(isShown)) return requestAnimationFrame(look);
  sessionStorage.removeItem("goal");
  // A task that is queued while a frame is prepared runs after it has been painted.
  setTimeout(() => {
    console.info(`shown after ${now() - Number(sessionStorage.started || performance.timeOrigin)}`);
    requestAnimationFrame(look);
  });
}
requestAnimationFrame(look);
