// Redraw a page by changing only what differs, so that formulas, pictures and scrolling stay as they are.
import { typeset } from "../galley/math.js";

const alike = (one, other) => one.nodeName === other.nodeName && one.textContent === other.textContent;

function morphNode(live, old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const isFormula = old.classList?.contains("math") || fresh.classList?.contains("math");
  if (old.nodeName !== fresh.nodeName || !old.attributes || (isFormula && !(alike(old, fresh) && old.className === fresh.className))) {
    return live.replaceWith(document.importNode(fresh, true));
  }
  for (const { name } of old.attributes) if (!fresh.hasAttribute(name)) live.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) live.setAttribute(name, value);
  if (!isFormula) morphChildren(live, old, fresh);
}

function morphChildren(parent, oldParent, freshParent) {
  const [live, old, fresh] = [parent, oldParent, freshParent].map((each) => [...each.childNodes]);
  if (live.length !== old.length) return parent.replaceChildren(...fresh.map((node) => document.importNode(node, true)));
  // What was added or removed lies before the nodes that still read the same, counted from the end.
  let following = null;
  while (old.length !== fresh.length && old.length && fresh.length && alike(old.at(-1), fresh.at(-1))) {
    const node = live.pop();
    const before = node.previousSibling;
    morphNode(node, old.pop(), fresh.pop());
    following = before ? before.nextSibling : parent.firstChild;
  }
  fresh.forEach((node, index) => {
    if (index < old.length) morphNode(live[index], old[index], node);
    else parent.insertBefore(document.importNode(node, true), following);
  });
  for (const node of live.slice(fresh.length)) node.remove();
}

export class Drawing {
  #html = "";
  #drawn = new DocumentFragment(); // as the server sent it, before formulas were typeset

  constructor(article) {
    this.article = article;
  }

  /** `html` has passed the server's allow-list. */
  draw(html) {
    if (html === this.#html) return;
    const template = document.createElement("template");
    template.innerHTML = this.#html = html;
    morphChildren(this.article, this.#drawn, template.content);
    this.#drawn = template.content;
    typeset(this.article);
  }
}
