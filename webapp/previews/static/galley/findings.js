// The list of one page's findings, with its filters, kept in step with the marks in the text.
import { reveal } from "../compare/diff.js";
import { h } from "./dom.js";
import { closeCard, closeCardSoon, openCard } from "./finding-card.js";
import { Marks } from "./finding-marks.js";
import { holdInView } from "./hold.js";
import { say } from "./say.js";

const SEVERITIES = { error: say("Errors"), warning: say("Warnings"), hint: say("Hints") };

export class Findings {
  #hiddenSeverities = new Set();
  #rule = "";
  #showOlder = false;
  #page = { findings: [] };
  #buttons = new Map();
  #marks;
  #current;
  #last; // the finding that was chosen last, which may have been dismissed or fixed since

  /** `onFix` and `onSelect` take a finding; with no `onFix`, fixes are only shown. */
  constructor(panel, { onFix = null, onSelect = null } = {}) {
    this.panel = panel;
    this.onFix = onFix;
    this.onSelect = onSelect;
    for (const [type, ending] of [["mouseover", "mouseout"], ["focusin", "focusout"]]) {
      document.addEventListener(type, ({ target, buttons }) => {
        const found = !buttons && this.#marks?.at(target);
        if (found) openCard(...found, this.#page.source, this.onFix);
      });
      document.addEventListener(ending, ({ target }) => this.#marks?.at(target) && closeCardSoon());
    }
  }

  /** `page` has `findings` and `source`, and the `article` and `sourceView` to mark, where they are shown. */
  show(page) {
    if (page.path !== this.#page.path) this.#last = null;
    this.#page = page;
    if (!page.findings.some((each) => each.rule === this.#rule)) this.#rule = "";
    this.#draw();
  }

  get #passing() {
    const passes = (each) => !this.#hiddenSeverities.has(each.severity) && (!this.#rule || each.rule === this.#rule);
    return this.#page.findings.filter(passes);
  }

  get #shown() {
    return this.#passing.filter((each) => each.new || this.#showOlder);
  }

  /** A page also reports what is wrong in the files and docstrings that it shows, at their own lines. */
  #isElsewhere(finding) {
    return Boolean(this.#page.path) && finding.path !== this.#page.path;
  }

  #draw() {
    closeCard();
    const { source, article, sourceView } = this.#page;
    const focused = this.panel.contains(document.activeElement) && document.activeElement.getAttribute("data-control");
    this.#marks?.clear();
    this.#marks = new Marks(this.#shown.filter((each) => !this.#isElsewhere(each)), source, article, sourceView);
    this.#current = null;
    this.#buttons.clear();
    this.panel.replaceChildren(this.#head(), this.#body());
    if (focused) this.panel.querySelector(`[data-control="${focused}"]`)?.focus();
  }

  #head() {
    const counted = this.#page.findings.filter((each) => each.new || this.#showOlder);
    const toggles = Object.entries(SEVERITIES).map(([severity, name]) => {
      const count = counted.filter((each) => each.severity === severity).length;
      const onclick = () => {
        this.#hiddenSeverities.delete(severity) || this.#hiddenSeverities.add(severity);
        this.#draw();
      };
      const state = { "aria-pressed": String(!this.#hiddenSeverities.has(severity)), "data-control": severity };
      const label = { title: name, "aria-label": `${name} ${count}` };
      const content = [h("span", { class: "dot" }), `${count}`];
      return count ? h("button", { type: "button", class: severity, onclick, ...state, ...label }, content) : null;
    });
    const rules = [...new Set(this.#page.findings.map((each) => each.rule))].sort();
    const onchange = ({ target }) => {
      this.#rule = target.value;
      this.#draw();
    };
    const choice = h(
      "select",
      { "aria-label": say("Filter by rule"), "data-control": "rule", onchange },
      h("option", { value: "" }, say("All rules")),
      rules.map((rule) => h("option", { selected: rule === this.#rule }, rule)),
    );
    return h("div", { class: "findings-head" }, h("h2", {}, say("Findings")), toggles, rules.length > 1 && choice);
  }

  #list(findings) {
    // The same remark, made several times on one line, is one row.
    const item = (alike) => {
      const [finding] = alike;
      const file = this.#isElsewhere(finding) ? `${finding.path.split("/").at(-1)}:` : "";
      const line = h("span", { class: `mono muted${file && " elsewhere"}`, title: finding.path }, `${file}${finding.line}`);
      const dot = h("span", { class: `dot ${finding.severity}`, role: "img", "aria-label": SEVERITIES[finding.severity] });
      const message = h("span", {}, finding.message, alike.length > 1 && h("span", { class: "muted" }, ` ×${alike.length}`));
      const attributes = { type: "button", "data-rule": finding.rule, onclick: () => this.select(finding) };
      const button = h("button", attributes, dot, message, line);
      for (const each of alike) this.#buttons.set(each, button);
      return h("li", {}, button);
    };
    return h("ul", {}, [...Map.groupBy(findings, (each) => `${each.path} ${each.line} ${each.message}`).values()].map(item));
  }

  #body() {
    const [fresh, older] = [true, false].map((wanted) => this.#passing.filter((each) => each.new === wanted));
    const none = this.#page.hasBase ? say("Nothing new on this page.") : say("Nothing to report.");
    const filtered = this.#page.findings.some((each) => each.new) && say("The filters hide them all.");
    const onclick = (event) => {
      event.preventDefault();
      this.#showOlder = !this.#showOlder;
      this.#draw();
    };
    const summary = h("summary", { onclick, "data-control": "older" }, say("{count} from before this change", { count: older.length }));
    const folded = older.length > 0 && h("details", { open: this.#showOlder }, summary, this.#showOlder && this.#list(older));
    return h("div", { class: "findings-body" }, fresh.length ? this.#list(fresh) : h("p", {}, filtered || none), folded);
  }

  select(finding) {
    const parts = (each) => [this.#buttons.get(each), ...this.#marks.elementsOf(each)];
    for (const part of parts(this.#current)) part?.classList.remove("current");
    for (const part of parts(finding)) part?.classList.add("current");
    this.#current = this.#last = finding;
    const [button, mark] = parts(finding);
    button.scrollIntoView({ block: "nearest" });
    if (this.onSelect) {
      if (!this.#isElsewhere(finding)) this.onSelect(finding);
    } else if (mark) {
      reveal(mark);
      mark.scrollIntoView({ block: "center" });
      holdInView(mark);
      mark.focus({ preventScroll: true });
    }
    openCard(this.onSelect ? button : (mark ?? button), [finding], this.#page.source, this.onFix);
  }

  step(by) {
    const shown = this.#shown;
    if (!shown.length) return;
    const last = this.#last;
    const same = (each) => ["line", "column", "rule", "message"].every((name) => each[name] === last?.[name]);
    const index = shown.includes(last) ? shown.indexOf(last) : shown.findIndex(same);
    if (index >= 0) return this.select(shown.at((index + by) % shown.length));
    const passed = last ? shown.filter((each) => (each.line - last.line || each.column - last.column) < 0).length : 0;
    this.select(shown.at((passed + Math.min(by, 0)) % shown.length));
  }
}
