// Keeps cards beside their text. The margin scrolls by itself too, so that no card is ever out of reach.
const GAP = 8;

/** Where an element is or, if it is folded away, the nearest thing before it that shows. */
function topOf(element) {
  while (element && !element.getClientRects().length) element = element.previousElementSibling ?? element.parentElement;
  return element?.getBoundingClientRect().top;
}

export class Margin {
  #entries = []; // each has `card` and `beside`, and gains `wanted` and `top`, measured from the track's top
  #panes;
  #active;
  #frame = 0;
  #observer = new ResizeObserver(() => this.#arrangeSoon());

  constructor(element) {
    this.element = element;
    this.track = element.firstElementChild;
  }

  follow(panes) {
    this.#panes = panes;
    panes?.addEventListener("scroll", () => this.#scroll(), { passive: true });
  }

  get cards() {
    return this.#entries.map(({ card }) => card);
  }

  show(entries, active) {
    this.#entries = entries;
    this.#active = active;
    const cards = new Set(this.cards);
    for (const card of [...this.track.children]) if (!cards.has(card)) card.remove();
    this.element.hidden = !entries.length;
    this.#arrange();
    this.#observer.disconnect();
    for (const each of [...cards, ...(this.#panes?.querySelectorAll(".pane > *") ?? [])]) this.#observer.observe(each);
  }

  #arrangeSoon() {
    this.#frame ||= requestAnimationFrame(() => this.#arrange());
  }

  #arrange() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const origin = this.element.getBoundingClientRect().top - (this.#panes?.scrollTop ?? 0);
    for (const entry of this.#entries) entry.wanted = entry.beside ? topOf(entry.beside) - origin - GAP : 0;
    this.#entries.sort((one, other) => one.wanted - other.wanted);
    this.#order();
    const heights = this.#entries.map(({ card }) => card.offsetHeight);
    let bottom = 0;
    this.#entries.forEach((entry, at) => {
      entry.top = Math.max(entry.wanted, bottom + GAP);
      entry.card.style.setProperty("--above", `${entry.top - bottom}px`);
      bottom = entry.top + heights[at];
    });
    this.track.style.setProperty("--length", `${(this.#panes?.scrollHeight ?? 0) + bottom}px`);
    this.#scroll();
  }

  /** Moving a card would end its focus and any IME composition, so the others move around that one. */
  #order() {
    let next = null;
    for (const card of this.cards.reverse()) {
      const inPlace = card.parentElement && card.nextElementSibling === next;
      if (card.contains(document.activeElement)) {
        while (card.nextElementSibling && card.nextElementSibling !== next) card.before(card.nextElementSibling);
      } else if (!inPlace) this.track.insertBefore(card, next);
      next = card;
    }
  }

  /** How far down crowding has pushed the cards at this point of the page. */
  #pushedAt(position) {
    const at = this.#entries.findIndex(({ wanted }) => wanted >= position);
    const [above, below] = at < 0 ? [this.#entries.at(-1)] : [this.#entries[at - 1], this.#entries[at]];
    if (!above) return 0;
    const pushed = ({ top, wanted }) => top - wanted;
    const share = below ? (position - above.wanted) / (below.wanted - above.wanted) : 0;
    return pushed(above) + (below ? share * (pushed(below) - pushed(above)) : 0);
  }

  #scroll() {
    const [position, height] = [this.#panes?.scrollTop ?? 0, this.element.clientHeight];
    const active = this.#entries.find(({ card }) => card === this.#active);
    if (active && (!active.beside || (active.wanted >= position && active.wanted < position + height))) {
      const room = height - active.card.offsetHeight - GAP; // below zero, its end matters more than its start
      this.element.scrollTop = active.top - Math.min(active.beside ? active.wanted - position : GAP, room);
    } else this.element.scrollTop = position + (position && this.#pushedAt(position));
  }
}
