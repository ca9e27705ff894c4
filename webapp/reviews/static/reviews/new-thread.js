// The card of a thread that has not been sent yet.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { whereabouts } from "./card.js";
import { Composer } from "./composer.js";
import { ask, place, write } from "./state.js";

export class NewThread {
  #located;

  /** `start.spot` is what it is about. Without `source`, its lines are those of rendered blocks, and the server finds the rest. */
  constructor(slot, start, onClose) {
    const { spot } = start;
    this.spot = spot;
    const onSend = async (remark) => {
      const { line, end_line, prefix } = await this.#locate();
      return write("POST", "/threads", { ...spot, line, end_line, prefix, ...remark });
    };
    const lines = spot.side === "head" && (() => this.#locate().then(({ translation, source }) => translation ?? source));
    // On a page that a catalog translates, the server quotes and wraps what is typed.
    const replacement = spot.path.endsWith(".po") && !("source" in spot) ? say("Replace the translation with") : undefined;
    const label = say("Your comment, in Markdown");
    this.composer = new Composer({ slot, start, label, action: say("Comment"), lines, replacement, onSend, onClose });
    const where = h("span", { class: "mono muted grow" }, spot.path.split("/").at(-1));
    const quote = spot.quote && h("blockquote", { class: "quote" }, spot.quote);
    const attributes = { class: "thread unsent", tabindex: 0, "aria-label": say("New comment") };
    this.element = h("article", attributes, h("div", { class: "row thread-head" }, where), quote, this.composer.form);
    this.#locate().then((found) => (where.textContent = whereabouts({ ...spot, ...found }).text), () => {});
  }

  /** Text begun on an earlier revision is sent to that one, and carried here like any other thread. */
  get isHere() {
    return this.spot.revision === place.revision;
  }

  async #locate() {
    const { spot } = this;
    return (this.#located ??= "source" in spot ? spot : await ask("POST", "/locate", spot));
  }
}
