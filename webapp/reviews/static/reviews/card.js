// One thread in the margin.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { Composer } from "./composer.js";
import { cutAt } from "./marks.js";
import { signIn, viewer, write } from "./state.js";
import { suggestionView } from "./suggestion.js";
import { kept } from "./unsent.js";

const DATES = new Intl.DateTimeFormat(document.documentElement.lang, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false });

export const button = (text, onclick, more = {}) => h("button", { type: "button", class: "quiet", onclick, ...more }, text);

/** `html` is the server's rendering of Markdown, with no raw HTML in it. */
export function markdown(html) {
  return Object.assign(h("div", { class: "comment-body" }), { innerHTML: html });
}

export function whereabouts({ path, line, end_line, docstring, side }) {
  const [file, first, last] = docstring ? [docstring.file, docstring.line, docstring.end_line] : [path, line, end_line];
  const lines = first === last ? first : `${first}–${last}`;
  const title = `${file}:${lines}${docstring ? ` (${docstring.origin})` : ""}`;
  return { title, text: `${file.split("/").at(-1)}:${lines}${side === "base" ? say(" (before)") : ""}` };
}

function thenAndNow({ quote, original, source, side }) {
  const part = (title, text) => [h("p", { class: "caption" }, title), h("blockquote", { class: "mono" }, text)];
  const [before, quoted, after] = original.span ? cutAt(original.source, original.span) : [original.source];
  const was = [before, quoted && h("b", {}, quoted), after];
  const head = original.revision.slice(0, 7);
  const then = side === "base" ? say("Was, before {head}", { head }) : say("Was, in {head}", { head });
  const now = source === null ? h("p", { class: "caption" }, say("The page is gone.")) : part(say("Now"), source);
  return h("div", { class: "then-and-now" }, !quoted && quote && h("blockquote", {}, quote), part(then, was), now);
}

export class Card {
  #drawn = "";
  #composer;

  constructor(id) {
    this.content = h("div");
    this.alert = h("p", { role: "alert" });
    this.footer = h("div");
    this.element = h("article", { class: "thread", id: `thread-${id}`, tabindex: 0 }, this.content, this.alert, this.footer);
  }

  get isWriting() {
    return Boolean(this.#composer && !this.#composer.isEmpty);
  }

  /** Draws everything but the box that may be open in it. */
  update(thread) {
    const [first, drawn] = [!this.#drawn, JSON.stringify(thread)];
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.thread = thread;
    const focused = this.content.contains(document.activeElement);
    const comments = thread.comments.map((comment) => this.#comment(comment));
    const resolve = thread.can_resolve && button(thread.resolved ? say("Reopen") : say("Resolve"), () => this.toggleResolved());
    const reply = button(viewer.id ? say("Reply") : say("Sign in to reply"), () => this.reply());
    const actions = h("div", { class: "row thread-actions" }, reply, resolve);
    const about = thread.outdated ? thenAndNow(thread) : thread.quote && h("blockquote", { class: "quote" }, thread.quote);
    this.content.replaceChildren(this.#head(), h("div", { class: "thread-body" }, about, comments.map(({ element }) => element), actions));
    this.element.classList.toggle("resolved", thread.resolved);
    this.element.classList.toggle("outdated", thread.outdated);
    this.element.ariaLabel = `${thread.comments[0].author}, ${whereabouts(thread).title}`;
    // Other parts of Galley may add to it. Every element but `card` is new each time.
    document.dispatchEvent(new CustomEvent("galley:thread-card", { detail: { thread, card: this.element, actions, comments } }));
    if (focused) this.element.focus({ preventScroll: true });
    if (first) this.#resume();
  }

  #resume() {
    const edited = this.thread.comments.find(({ id }) => kept(`edit:${id}`));
    if (edited) this.#edit(edited);
    else if (kept(`reply:${this.thread.id}`)) this.#reply();
  }

  #head() {
    const { thread } = this;
    const { text, title } = whereabouts(thread);
    const by = say("Resolved by {name}", { name: thread.resolved_by });
    return h(
      "div",
      { class: "row thread-head" },
      h("a", { class: "mono muted grow", href: thread.url, title: `${title}\n${say("Permanent link")}` }, text),
      thread.outdated && h("span", { class: "count warning" }, say("Outdated")),
      thread.resolved && h("span", { class: "status ready", title: by }, say("Resolved")),
    );
  }

  #comment(comment) {
    const remove = () => confirm(say("Delete this comment?")) && this.#try("DELETE", `/comments/${comment.id}`);
    const actions = h(
      "div",
      { class: "row comment-actions" },
      comment.can_edit && button(say("Edit"), () => this.#edit(comment).focus()),
      comment.can_delete && button(say("Delete"), remove),
    );
    const written = new Date(comment.created_at);
    const time = h("time", { class: "muted", datetime: comment.created_at, title: written.toLocaleString() }, DATES.format(written));
    const head = h("div", { class: "row comment-head" }, h("b", {}, comment.author), time, comment.edited_at && h("span", { class: "muted" }, say("edited", { context: "a comment" })));
    const suggestion = comment.suggestion !== null && suggestionView(comment, this.thread);
    const element = h("div", { class: "comment", "data-comment": comment.id }, head, markdown(comment.html), suggestion, actions);
    return { comment, element, head, actions };
  }

  #try(...request) {
    this.alert.textContent = "";
    return write(...request).catch((error) => (this.alert.textContent = error.message));
  }

  toggleResolved() {
    return viewer.id ? this.#try("PATCH", `/threads/${this.thread.id}`, { resolved: !this.thread.resolved }) : signIn();
  }

  #open(options) {
    if (this.#composer?.slot === options.slot) return this.#composer;
    const canSuggest = !this.thread.outdated && this.thread.side === "head";
    const onClose = () => {
      if (this.#composer !== composer) return;
      this.#composer = null;
      this.element.focus({ preventScroll: true });
      this.footer.replaceChildren();
    };
    const composer = (this.#composer = new Composer({ lines: canSuggest && (() => this.thread.source), onClose, ...options }));
    this.footer.replaceChildren(composer.form);
    return composer;
  }

  #reply() {
    const onSend = (remark) => write("POST", `/threads/${this.thread.id}/comments`, remark);
    return this.#open({ slot: `reply:${this.thread.id}`, label: say("Your reply"), action: say("Reply"), onSend });
  }

  reply() {
    return viewer.id ? this.#reply().focus() : signIn();
  }

  #edit({ id, body, suggestion }) {
    const onSend = (remark) => write("PATCH", `/comments/${id}`, remark);
    const own = suggestion !== null && { lines: () => suggestion.replace(/\n$/, "") };
    return this.#open({ slot: `edit:${id}`, start: { body, suggestion }, label: say("Your comment"), action: say("Save"), onSend, ...own });
  }
}
