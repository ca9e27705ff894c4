// Keeps the matched blocks of two articles level. It sets margins and never touches the articles' text.

const BLOCKS = "[data-pair], [data-alone]";
const TOLERANCE = 0.5; // pixels
// Margins collapse into one another, so a first guess at one can fall short and need correcting.
const CORRECTIONS = 3;
const SPACE_AROUND_GAP = 6; // pixels

/** Levels two articles that stand side by side in one scrolling container. Returns a function that stops. */
export function level(left, right) {
  const columns = [new Column(left), new Column(right)];
  const sizes = new WeakMap(); // as they were when last levelled, so that levelling does not set itself off
  let frame = 0;

  const observer = new ResizeObserver((entries) => {
    if (entries.some(({ target }) => sizes.get(target) !== sizeOf(target))) frame ||= requestAnimationFrame(arrange);
  });

  function arrange() {
    frame = 0;
    levelColumns(columns);
    for (const element of columns.flatMap(({ article }) => [article, ...article.querySelectorAll(BLOCKS)])) {
      if (!sizes.has(element)) observer.observe(element);
      sizes.set(element, sizeOf(element));
    }
  }

  const listening = new AbortController();
  lightPartners([left, right], listening.signal);
  arrange();
  return function stop() {
    listening.abort();
    observer.disconnect();
    cancelAnimationFrame(frame);
    for (const column of columns) column.release();
  };
}

function sizeOf(element) {
  return `${element.offsetWidth} ${element.offsetHeight}`;
}

class Column {
  #lifts = new Map(); // by element: what was set on it, and what it had before

  constructor(article) {
    this.article = article;
    this.layer = document.createElement("div");
    this.layer.className = "compare-gaps";
    this.layer.ariaHidden = "true";
    article.append(this.layer);
    article.classList.add("compare-column");
  }

  /** The blocks that are showing, with where they and the frames around them stand now. */
  measure() {
    const items = [];
    for (const block of this.article.querySelectorAll(BLOCKS)) {
      const box = block.getBoundingClientRect();
      if (!box.height || block.checkVisibility?.() === false) continue;
      const opens = frameOf(block, this.article, previousShown);
      const closes = frameOf(block, this.article, nextShown);
      const item = { block, opens, closes, top: box.top, shift: 0 };
      item.start = opens === block ? box.top : opens.getBoundingClientRect().top;
      item.end = closes === block ? box.bottom : closes.getBoundingClientRect().bottom;
      // A block beside the one before it, as in a grid of cards, cannot be moved on its own.
      if (item.start >= (items.at(-1)?.bottom ?? -Infinity) - 2) items.push({ ...item, bottom: box.bottom });
    }
    return items;
  }

  /** Reads what `lift` will need, so that no read has to wait for a write. */
  prepareLift({ opens }) {
    if (this.#lifts.has(opens)) return;
    const previous = previousShown(opens);
    // Rows have no margins: the row above grows instead.
    const rowAbove = /^(TR|TBODY|TFOOT)$/.test(opens.tagName) && (previous?.rows?.[previous.rows.length - 1] ?? previous);
    const target = rowAbove || opens;
    const property = rowAbove ? "height" : "margin-top";
    let size = parseFloat(getComputedStyle(target).getPropertyValue(property)) || 0;
    if (!rowAbove && previous) {
      size = Math.max(size, opens.getBoundingClientRect().top - previous.getBoundingClientRect().bottom);
    }
    this.#lifts.set(opens, { target, property, size, original: target.style.getPropertyValue(property) });
  }

  lift({ opens }, pixels) {
    const lift = this.#lifts.get(opens);
    lift.size += pixels;
    lift.target.style.setProperty(lift.property, `${lift.size}px`);
  }

  clear() {
    for (const { target, property, original } of this.#lifts.values()) target.style.setProperty(property, original);
    this.#lifts.clear();
  }

  drawGaps(spans) {
    this.layer.replaceChildren(
      ...spans.map(({ top, bottom }) => {
        const gap = document.createElement("div");
        gap.className = "compare-gap";
        gap.style.top = `${top}px`;
        gap.style.height = `${bottom - top}px`;
        return gap;
      }),
    );
  }

  release() {
    this.clear();
    this.layer.remove();
    this.article.classList.remove("compare-column");
  }
}

function isShown(element) {
  // Link targets and line breaks take no room of their own.
  return element.offsetHeight > 0 && (element.firstChild || !/^(SPAN|A|BR)$/.test(element.tagName));
}

function previousShown(element) {
  do element = element.previousElementSibling;
  while (element && !isShown(element));
  return element;
}

function nextShown(element) {
  do element = element.nextElementSibling;
  while (element && !isShown(element));
  return element;
}

/** The outermost element that a block opens or closes, such as its list item or its note. */
function frameOf(block, article, neighbour) {
  let frame = block;
  while (frame.parentElement !== article && !neighbour(frame)) frame = frame.parentElement;
  return frame;
}

function levelColumns(columns) {
  const boxes = columns.map(({ article }) => article.getBoundingClientRect());
  const sideBySide = boxes[0].width && boxes[1].width && boxes[0].right <= boxes[1].left + 1;
  // Hold the page's length meanwhile, or a reader near its end would be scrolled up.
  columns.forEach((column, side) => {
    column.article.style.minHeight = `${boxes[side].height}px`;
    column.clear();
  });
  if (sideBySide) {
    const sides = columns.map((column) => column.measure());
    plan(sides);
    for (let round = 0; round <= CORRECTIONS && applyPlan(columns, sides); round++);
    const spans = sides.map((items, side) => loneSpans(items, columns[1 - side].layer));
    columns.forEach((column, side) => column.drawGaps(spans[1 - side]));
  }
  for (const column of columns) {
    if (!sideBySide) column.drawGaps([]);
    column.article.style.minHeight = "";
  }
}

/** Gives each item the `shift` by which it should stand lower than it does. */
function plan(sides) {
  const states = sides.map((items) => ({ items, next: 0, shift: 0, end: -Infinity, loneEnd: -Infinity }));

  function place(state, item, shift) {
    item.shift = state.shift = shift;
    state.end = item.end + shift;
    state.next++;
  }

  function shiftToClear(state, item, floor) {
    const space = item.opens.tagName === "TR" ? 0 : SPACE_AROUND_GAP; // rows touch
    return Math.max(state.shift, floor + space - item.start);
  }

  function placeUpTo(state, other, stop) {
    while (state.next < stop) {
      const item = state.items[state.next];
      const alone = "alone" in item.block.dataset;
      place(state, item, shiftToClear(state, item, alone ? other.end : other.loneEnd));
      if (alone) state.loneEnd = state.end;
    }
  }

  const [left, right] = states;
  const partners = new Map(right.items.map(({ block }, at) => [block.dataset.pair, at]));
  left.items.forEach((item, at) => {
    const partnerAt = partners.get(item.block.dataset.pair);
    if (!item.block.dataset.pair || "moved" in item.block.dataset || !(partnerAt >= right.next)) return;
    placeUpTo(left, right, at);
    placeUpTo(right, left, partnerAt);
    const partner = right.items[partnerAt];
    const top = Math.max(
      item.top + shiftToClear(left, item, right.loneEnd),
      partner.top + shiftToClear(right, partner, left.loneEnd),
    );
    place(left, item, top - item.top);
    place(right, partner, top - partner.top);
  });
  placeUpTo(left, right, left.items.length);
  placeUpTo(right, left, right.items.length);
}

/** One round of reads and then writes. False once everything stands where it should. */
function applyPlan(columns, sides) {
  const lifts = [];
  columns.forEach((column, side) => {
    let corrected = 0;
    for (const item of sides[side]) {
      const missing = item.top + item.shift - item.block.getBoundingClientRect().top - corrected;
      if (Math.abs(missing) < TOLERANCE) continue;
      column.prepareLift(item);
      lifts.push([column, item, missing]);
      corrected += missing;
    }
  });
  for (const [column, item, pixels] of lifts) column.lift(item, pixels);
  return lifts.length > 0;
}

/** The stretches of a column whose blocks have no partner, measured from the top of `layer`. */
function loneSpans(items, layer) {
  const origin = layer.getBoundingClientRect().top;
  const spans = [];
  let span = null;
  for (const { block, start, end, shift } of items) {
    if (!("alone" in block.dataset)) {
      span = null;
      continue;
    }
    if (!span) spans.push((span = { top: start + shift - origin, bottom: 0 }));
    span.bottom = end + shift - origin;
  }
  return spans;
}

function lightPartners(articles, signal) {
  let lit = [];
  function light(target) {
    const pair = target?.closest?.("[data-pair]")?.dataset.pair;
    if (pair === lit[0]?.dataset.pair) return;
    for (const block of lit) block.classList.remove("compare-lit");
    const selector = `[data-pair="${CSS.escape(pair)}"]`;
    lit = pair ? articles.flatMap((article) => [...article.querySelectorAll(selector)]) : [];
    for (const block of lit) block.classList.add("compare-lit");
  }
  for (const article of articles) {
    for (const type of ["pointerover", "focusin"]) article.addEventListener(type, (event) => light(event.target), { signal });
    for (const type of ["pointerleave", "focusout"]) article.addEventListener(type, () => light(null), { signal });
  }
  signal.addEventListener("abort", () => light(null));
}
