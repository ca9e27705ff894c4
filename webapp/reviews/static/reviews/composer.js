// The box in which a comment is written.
import { h } from "../galley/dom.js";
import { say } from "../galley/say.js";
import { forget, keep, kept, nonce } from "./unsent.js";

/** Sends a form once at a time, and shows a refusal in its alert. Ctrl+Enter sends it too. */
export function sendWith(form, send) {
  const alert = form.querySelector("[role=alert]");
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const boxes = [...form.querySelectorAll("textarea")];
    [form.ariaBusy, alert.textContent] = ["true", ""];
    for (const box of boxes) box.readOnly = true; // what was typed now would not be sent
    await send().catch((error) => (alert.textContent = error.message));
    form.ariaBusy = null;
    for (const box of boxes) box.readOnly = false;
  });
}

/** A blank last line counts only with its line break. */
export const asSuggestion = (lines) => (lines === "" || lines.endsWith("\n") ? `${lines}\n` : lines);

export class Composer {
  /**
   * `slot` names its text in the browser's storage, and `start` is what it holds if nothing is there.
   * `lines()` gives the source that a suggestion starts from; without it, none can be made.
   */
  constructor({ slot, start = {}, label, action, lines, replacement = say("Replace these source lines with"), onSend, onClose }) {
    this.slot = slot;
    this.lines = lines;
    this.onClose = onClose;
    this.value = kept(slot) ?? { body: "", suggestion: null, nonce: nonce(), ...start };
    const oninput = () => this.#save();
    this.body = h("textarea", { "aria-label": label, placeholder: label, rows: 3, oninput }, this.value.body);
    this.suggestion = h("textarea", { class: "mono", rows: 3, spellcheck: "false", oninput });
    this.suggestion.value = this.value.suggestion ?? "";
    this.suggesting = h("label", { class: "muted", hidden: this.value.suggestion === null }, replacement, this.suggestion);
    const pressed = String(!this.suggesting.hidden);
    this.toggle = h("button", { type: "button", class: "quiet", "aria-pressed": pressed, onclick: () => this.suggest() }, say("Suggest"));
    this.alert = h("p", { role: "alert" });
    const cancel = h("button", { type: "button", class: "quiet", onclick: () => this.#close() }, say("Cancel"));
    const send = h("button", { class: "primary", title: "Ctrl+Enter" }, action);
    const buttons = h("div", { class: "row" }, lines && this.toggle, h("span", { class: "spacer" }), cancel, send);
    this.form = h("form", { class: "composer", onkeydown: (event) => this.#escape(event) }, this.body, this.suggesting, this.alert, buttons);
    sendWith(this.form, async () => {
      const { body, suggestion, nonce } = this.#save();
      this.#close(await onSend({ body, suggestion, nonce }));
    });
  }

  get isEmpty() {
    return !this.body.value.trim() && this.suggesting.hidden;
  }

  #save() {
    Object.assign(this.value, { body: this.body.value, suggestion: this.suggesting.hidden ? null : this.suggestion.value });
    this.isEmpty ? forget(this.slot) : keep(this.slot, this.value);
    return this.value;
  }

  /** Escape never throws text away: it only gives the keys back. */
  #escape(event) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.stopPropagation();
    this.isEmpty ? this.#close() : this.form.closest("[tabindex]").focus();
  }

  #close(answer) {
    forget(this.slot);
    this.onClose(answer);
  }

  async suggest() {
    try {
      if (this.suggesting.hidden && !this.suggestion.value) this.suggestion.value = asSuggestion(await this.lines());
    } catch (error) {
      this.alert.textContent = error.message;
      return;
    }
    this.suggesting.hidden = !this.suggesting.hidden;
    this.toggle.ariaPressed = String(!this.suggesting.hidden);
    (this.suggesting.hidden ? this.body : this.suggestion).focus();
    this.#save();
  }

  focus() {
    this.body.focus({ preventScroll: true });
    this.body.setSelectionRange(this.body.value.length, this.body.value.length);
  }
}
