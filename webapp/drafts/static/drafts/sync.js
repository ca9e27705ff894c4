// Keep the source, its preview and the other language at the same place. Nothing here moves the cursor.
import { Decoration, EditorView, StateEffect, StateField } from "../vendor/codemirror.min.js";

const point = StateEffect.define();

/** Lights the line of a block that was clicked, until the next key or click in the editor. */
export const pointedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const effect = transaction.effects.find((each) => each.is(point));
    if (effect) return Decoration.set(Decoration.line({ class: "pointed" }).range(effect.value));
    return transaction.docChanged || transaction.selection ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

const top = (element) => element.getBoundingClientRect().top;
const lineOf = (block) => Number(block.dataset.line);
/** Stands for the start or the end of what a pane scrolls, so that those meet too. */
const edge = (scroller, end, line) => ({
  dataset: { line },
  getBoundingClientRect: () => ({ top: top(scroller) - scroller.scrollTop + (end ? scroller.scrollHeight : 0) }),
});
const share = (value, start, end) => (end > start ? Math.min(Math.max((value - start) / (end - start), 0), 1) : 0);

/**
 * The last item whose key is at most `value`, the one after it, and how far between them `value` lies.
 * @returns {[any, any, number]}
 */
function between(items, key, value) {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (key(items[middle]) <= value) low = middle;
    else high = middle - 1;
  }
  const [one, next] = [items[low], items[low + 1] ?? items[low]];
  return [one, next, one && share(value, key(one), key(next))];
}

const blend = ([one, next, part], key) => key(one) + part * (key(next) - key(one));

export class Sync {
  #leader;
  #blocks = [];
  #pairs = [];
  #lit = [];

  /** `own` and `other` are the scrolling parts of the two panes. */
  constructor(view, own, other) {
    this.view = view;
    this.own = own;
    this.other = other;
    for (const scroller of [view.scrollDOM, own, other]) {
      // Only the pane that the reader is using leads, or two panes would chase each other.
      for (const type of ["pointerdown", "pointermove", "wheel", "keydown"]) {
        scroller.addEventListener(type, () => (this.#leader = scroller), { passive: true });
      }
      scroller.addEventListener("scroll", () => scroller === this.#leader && this.#scrolled(scroller), { passive: true });
    }
    for (const pane of [own, other]) pane.addEventListener("click", (event) => this.#clicked(pane, event));
  }

  /** With `samePairs`, the page has come without `data-pair`, and partners that are still there remain so. */
  redrawn(samePairs = false) {
    let last = 0;
    this.#blocks = [...this.own.querySelectorAll("[data-line]")].filter((each) => lineOf(each) > last && (last = lineOf(each)));
    if (samePairs) return void (this.#pairs = this.#pairs.filter(([each]) => each.isConnected));
    const partners = new Map([...this.other.querySelectorAll("[data-pair]")].map((each) => [each.dataset.pair, each]));
    const pairs = [...this.own.querySelectorAll("[data-pair]")].map((each) => [each, partners.get(each.dataset.pair)]);
    this.#pairs = pairs.filter(([, partner]) => partner);
  }

  #lineAt(y) {
    const { view } = this;
    const [start, end] = [false, true].map((isEnd) => top(edge(view.scrollDOM, isEnd)));
    const bottom = view.documentTop + view.lineBlockAt(view.state.doc.length).bottom;
    if (y < view.documentTop) return share(y, start, view.documentTop);
    if (y > bottom) return view.state.doc.lines + 1 + share(y, bottom, end);
    const block = view.lineBlockAtHeight(y - view.documentTop);
    return view.state.doc.lineAt(block.from).number + share(y - view.documentTop, block.top, block.bottom);
  }

  #line(number) {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(Math.floor(number), 1), doc.lines));
  }

  #heightOf(number) {
    const isEnd = number >= this.view.state.doc.lines + 1;
    if (number < 1 || isEnd) return top(edge(this.view.scrollDOM, isEnd));
    const block = this.view.lineBlockAt(this.#line(number).from);
    return this.view.documentTop + block.top + (number % 1) * block.height;
  }

  /** The panes meet at a height that slides from the top to the bottom, so that both ends can be reached. */
  #scrolled(leader) {
    const progress = share(leader.scrollTop, 0, leader.scrollHeight - leader.clientHeight);
    this.#level(leader, (scroller) => top(scroller) + progress * scroller.clientHeight);
  }

  /** Brings what `leader` shows at its mark to the mark of the others. */
  #level(leader, mark) {
    const { own, other } = this;
    const editor = this.view.scrollDOM;
    const bring = (scroller, y) => (scroller.scrollTop += y - mark(scroller));
    const blocks = [edge(own, false, 0), ...this.#blocks, edge(own, true, this.view.state.doc.lines + 2)];
    const pairs = [[edge(own), edge(other)], ...this.#pairs, [edge(own, true), edge(other, true)]];
    const across = (from, y) => blend(between(pairs, (pair) => top(pair[from]), y), (pair) => top(pair[1 - from]));
    if (!(this.#blocks.length || this.#pairs.length) || !own.clientHeight || (leader === other && !this.#pairs.length)) return;
    let y = mark(own);
    if (leader === editor) y = blend(between(blocks, lineOf, this.#lineAt(mark(editor))), top);
    if (leader === other) y = across(1, mark(other));
    if (leader !== editor) bring(editor, this.#heightOf(blend(between(blocks, top, y), lineOf)));
    if (leader !== other && this.#pairs.length) bring(other, across(0, y));
    if (leader !== own) bring(own, y);
  }

  #light(block) {
    for (const each of this.#lit) each.classList.remove("pointed");
    const [paired, partner] = (block && this.#pairs.find(([each]) => each.contains(block) || block.contains(each))) ?? [];
    this.#lit = [partner ? paired : block, partner].filter(Boolean);
    for (const each of this.#lit) each.classList.add("pointed");
  }

  /** Shows the block that the cursor is in, and scrolls to it if it is out of sight. */
  followCursor() {
    const { state, scrollDOM } = this.view;
    const number = state.doc.lineAt(state.selection.main.head).number;
    this.#light(between(this.#blocks, lineOf, number)[0]);
    const hidden = this.#lit.some((block, side) => {
      const [box, frame] = [block, side ? this.other : this.own].map((each) => each.getBoundingClientRect());
      return frame.height && (box.bottom < frame.top || box.top > frame.bottom);
    });
    const depth = this.#heightOf(number) - top(scrollDOM);
    if (hidden && depth >= 0 && depth <= scrollDOM.clientHeight) {
      this.#leader = scrollDOM;
      this.#level(scrollDOM, (scroller) => top(scroller) + depth);
    }
  }

  /** The block of the page that an element of the other language is paired with. */
  partnerOf(element) {
    const partner = element.closest("[data-pair]");
    return this.#pairs.find(([, each]) => each === partner)?.[0];
  }

  /** Brings a block of the page into sight, with its partner level with it. */
  reveal(block) {
    const [box, frame] = [block, this.own].map((each) => each.getBoundingClientRect());
    if (box.top < frame.top || box.bottom > frame.bottom) this.own.scrollTop += box.top - frame.top - frame.height / 3;
    this.#light(block);
    const depth = top(block) - frame.top;
    this.#level(this.own, (scroller) => top(scroller) + depth);
  }

  #clicked(pane, { target, clientY, detail }) {
    const link = target.closest("a[href]");
    if (link && !link.getAttribute("href").startsWith("#")) link.target = "_blank"; // the editor stays open
    const partner = target.closest("[data-pair]");
    const paired = pane === this.own ? target : this.partnerOf(target);
    const block = paired?.closest("[data-line]") ?? paired?.querySelector("[data-line]");
    if (link || !block || !getSelection().isCollapsed || detail > 1) return;
    this.#light(block);
    const { from } = this.#line(lineOf(block));
    const depth = Math.max(Math.min(top(pane === this.own ? block : partner), clientY) - top(pane), 0);
    this.#level(pane, (scroller) => top(scroller) + depth);
    this.view.dispatch({ effects: [point.of(from), EditorView.scrollIntoView(from, { y: "nearest" })] });
    if (this.view.scrollDOM.clientHeight && matchMedia("(pointer: fine)").matches) this.view.focus();
  }
}
