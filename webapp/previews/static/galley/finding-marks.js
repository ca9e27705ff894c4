// Underline findings in a rendered page and in its source.
import { h } from "./dom.js";
import { RenderedPage, wrap } from "./locate.js";

const MOST_MARKS = 1500;
const GRAVEST_LAST = ["hint", "warning", "error"];

export class Marks {
  #findingsAt = new Map();
  #elementsOf = new Map();

  constructor(findings, source, article, sourceView) {
    const page = article && source && new RenderedPage(article, source);
    const gravity = (finding) => GRAVEST_LAST.indexOf(finding.severity);
    for (const finding of findings.slice(0, MOST_MARKS).sort((a, b) => gravity(a) - gravity(b))) {
      const mark = () => h("mark", { class: `finding ${finding.severity}` });
      const groups = [page && inPage(page, finding, mark), sourceView && inSource(sourceView, source, finding, mark)];
      for (const group of groups) if (group?.[0]) group[0].tabIndex = 0;
      this.#elementsOf.set(finding, groups.filter(Boolean).flat());
      for (const element of this.#elementsOf.get(finding)) {
        element.style.setProperty("--finding-tone", `var(--${finding.severity})`);
        this.#findingsAt.set(element, [...(this.#findingsAt.get(element) ?? []), finding]);
      }
    }
  }

  elementsOf(finding) {
    return this.#elementsOf.get(finding) ?? [];
  }

  /** The innermost marked element at or around a node, with the findings of every mark around it. */
  at(node) {
    const marked = [];
    for (; node; node = node.parentElement) if (this.#findingsAt.has(node)) marked.push(node);
    const relevant = marked.filter((each) => each.tagName === marked[0].tagName);
    return marked.length ? [marked[0], [...new Set(relevant.flatMap((each) => this.#findingsAt.get(each)))]] : null;
  }

  clear() {
    for (const element of this.#findingsAt.keys()) {
      element.classList.remove("finding-block", "current");
      element.removeAttribute("tabindex");
      if (element.matches("mark.finding")) element.replaceWith(...element.childNodes);
    }
  }
}

function wholeBlock(block) {
  block?.classList.add("finding-block");
  return block ? [block] : [];
}

function inPage(page, finding, mark) {
  const { block, start, end } = page.find(finding);
  return end ? wrap(block, start, end, mark) : wholeBlock(block);
}

function inSource(view, source, finding, mark) {
  const [from, to] = source.range(finding);
  const marks = [];
  for (let line = finding.line; line <= Math.min(finding.end_line, view.children.length); line++) {
    const start = source.starts[line - 1];
    const [left, right] = from === to ? [from - 1, to + 1] : [from, to];
    marks.push(...wrap(view.children[line - 1], left - start, right - start, mark));
  }
  return marks.length ? marks : wholeBlock(view.children[finding.line - 1]);
}
