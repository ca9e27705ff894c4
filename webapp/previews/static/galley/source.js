import { h } from "./dom.js";

/** An author's text, addressed as findings address it: lines and code points, from 1. */
export class Source {
  constructor(text) {
    this.text = text;
    this.lines = text.split("\n");
    let offset = 0;
    this.starts = this.lines.map((line) => (offset += line.length + 1) - line.length - 1);
  }

  /** The UTF-16 offset of a position. */
  offset(line, column = 1) {
    if (line > this.lines.length) return this.text.length;
    return this.starts[line - 1] + [...this.lines[line - 1].slice(0, 2 * column)].slice(0, column - 1).join("").length;
  }

  /** @returns {[number, number]} */
  range(span) {
    return [this.offset(span.line, span.column), this.offset(span.end_line, span.end_column)];
  }

  /** The stretch that a fix touches, and what it becomes. */
  edit(fix) {
    const edits = fix.map((each) => [...this.range(each), each.text]).sort((a, b) => a[0] - b[0]);
    let [to, text] = [edits[0][0], ""];
    for (const [start, end, replacement] of edits) {
      text += this.text.slice(to, start) + replacement;
      to = end;
    }
    return { from: edits[0][0], to, text };
  }

  draw(container) {
    const shown = this.lines.at(-1) === "" ? this.lines.slice(0, -1) : this.lines;
    const rows = document.createDocumentFragment();
    shown.forEach((line, index) => rows.append(h("div", { class: "source-line", "data-line": index + 1 }, line)));
    container.replaceChildren(rows);
  }
}
