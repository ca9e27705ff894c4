// Show in the text what each thread is about.
import { h } from "../galley/dom.js";
import { RenderedPage, wrap } from "../galley/locate.js";
import { Source } from "../galley/source.js";

/** The block that stands for a line: its table row, or else the innermost. */
function principal(blocks) {
  return blocks.find((each) => each.matches("tr")) ?? blocks.find((each) => !each.querySelector("[data-line]")) ?? blocks[0];
}

/** The source lines cut in three, at the offsets in code points that the server gives for a quote. */
export function cutAt(source, [start, end]) {
  const characters = [...source];
  return [[0, start], [start, end], [end]].map((part) => characters.slice(...part).join(""));
}

/** The quote as if it were a source of its own, since a pane in the other language comes without one. */
function asSource({ line, prefix, quote, source, span }) {
  const [own, , after] = span ? cutAt(source, span) : [];
  const lead = span ? prefix.slice(0, prefix.lastIndexOf("\n") + 1) + own : prefix;
  const [before, text] = [lead, quote].map((each) => each.replaceAll("\n", " "));
  const column = [...before].length + 1;
  const stretch = { line, column, end_line: line, end_column: column + [...text].length };
  return [new Source("\n".repeat(line - 1) + before + text + (after ?? "")), stretch];
}

const mark = () => h("mark", { class: "thread-mark" });

class PaneMarks {
  constructor(pane) {
    this.side = pane.dataset.side;
    this.path = pane.dataset.path;
    this.root = pane.querySelector(".doc, [data-source]");
    this.page = this.root && this.side !== "source" && new RenderedPage(this.root, null);
  }

  #inPage(spot) {
    if (spot.quote && !spot.outdated) {
      const [source, span] = asSource(spot);
      this.page.source = source;
      const { block, start, end } = this.page.find(span);
      if (end) return wrap(block, start, end, mark);
    }
    const lines = [spot.line, ...this.page.lines.filter((line) => line > spot.line && line <= spot.end_line)];
    return lines.map((line) => principal(this.page.blocksAt(line))).filter(Boolean);
  }

  #inSource({ line, end_line, source, span }) {
    const rows = [...this.root.children].slice(line - 1, end_line);
    if (!span || rows.length !== 1) return rows;
    const [before, quoted] = cutAt(source, span);
    return wrap(rows[0], before.length, before.length + quoted.length, mark);
  }

  draw(spot) {
    return this.page ? this.#inPage(spot) : this.#inSource(spot);
  }
}

/** The marks of one sheet. A spot has a thread's `path`, `side`, lines, `source`, `quote`, `prefix` and `span`. */
export class Marks {
  #panes;
  #drawn = new Map(); // by id: what was drawn, and its elements

  constructor(panes, comparesWithBase) {
    this.#panes = [...(panes?.querySelectorAll(".pane") ?? [])].map((pane) => new PaneMarks(pane)).filter((each) => each.root);
    this.comparesWithBase = comparesWithBase;
  }

  #panesOf({ path, side }) {
    const shows = (pane) => (side === "base" ? pane.side === "before" && this.comparesWithBase : pane.side !== "before");
    return this.#panes.filter((pane) => pane.path === path && shows(pane));
  }

  /** Leaves alone the marks that have not changed, since the reader may be selecting across them. */
  update(spots) {
    const signatures = new Map([...spots].map(([id, spot]) => [id, `${spot.path} ${spot.line} ${spot.end_line} ${spot.outdated}`]));
    for (const [id, { signature, elements }] of this.#drawn) {
      for (const element of elements) element.classList.remove("thread-block", "thread-open", "thread-outdated", "thread-active");
      if (signatures.get(id) === signature) continue;
      for (const element of elements) if (element.matches("mark.thread-mark")) element.replaceWith(...element.childNodes);
      this.#drawn.delete(id);
    }
    for (const [id, spot] of spots) {
      if (!this.#drawn.has(id)) {
        const elements = this.#panesOf(spot).flatMap((pane) => pane.draw(spot));
        this.#drawn.set(id, { signature: signatures.get(id), elements });
      }
      for (const element of this.elementsOf(id)) {
        if (!element.matches("mark")) element.classList.add("thread-block");
        if (!spot.resolved) element.classList.add(spot.outdated ? "thread-outdated" : "thread-open");
      }
    }
  }

  elementsOf(id) {
    return this.#drawn.get(id)?.elements ?? [];
  }

  light(activeId) {
    for (const { elements } of this.#drawn.values()) for (const element of elements) element.classList.remove("thread-active");
    for (const element of this.elementsOf(activeId)) element.classList.add("thread-active");
  }

  /** The ids of the threads on the innermost marked element around a node. */
  at(node) {
    const element = node.closest(".thread-open, .thread-outdated");
    return [...this.#drawn].filter(([, { elements }]) => elements.includes(element)).map(([id]) => id);
  }
}
