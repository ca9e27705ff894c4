// The live preview: after each pause in typing, the page, its other language and its findings.
import { h } from "../galley/dom.js";
import { Findings } from "../galley/findings.js";
import { chosenPair, counterpartHeading, languageOf, markLanguage } from "../galley/languages.js";
import { Source } from "../galley/source.js";
import { applyFix, rangeOf, underline } from "./diagnostics.js";
import { ask, draft, isPassing, part, tell } from "./draft.js";
import { Drawing } from "./morph.js";
import { Sync } from "./sync.js";

const PAUSE_MS = 150;
const RETRY_MS = 2000;
const LONG_PAGE = 100_000; // characters of HTML, from which drawing takes long enough to be felt

class Pane extends Drawing {
  constructor(section) {
    super(section.querySelector(".doc"));
    this.section = section;
    this.scroller = section.querySelector(".pane-body");
  }

  label(language, heading) {
    markLanguage(this.article, language);
    const holder = this.section.querySelector("[data-language]");
    const [old] = holder.children;
    // An equal menu stays, since the reader may have it open.
    if (!heading || !old?.isEqualNode(heading) || old.value !== heading.value) holder.replaceChildren(heading ?? "");
  }

  show(html, notice) {
    Object.assign(this.section.querySelector(".pane-notice"), { hidden: !notice, textContent: notice ?? "" });
    this.article.classList.toggle("long", html?.length > LONG_PAGE);
    this.draw(html ?? "");
  }
}

export class Preview {
  docname = ""; // which of its pages is shown, where the file is a catalog
  #docnames = new Map(); // the one last shown, by path
  #path = null;
  #pause;
  #busy = false;
  #again = false;
  #counterpartTag = null; // of a long page in the other language, which the server then leaves out

  constructor(view) {
    this.view = view;
    this.own = new Pane(part("own"));
    this.other = new Pane(part("other"));
    this.sync = new Sync(view, this.own.scroller, this.other.scroller);
    part("other").addEventListener("change", () => this.render());
    this.findings = new Findings(part("findings"), {
      onFix: (finding) => applyFix(view, finding),
      onSelect(finding) {
        view.dispatch({ selection: rangeOf(view, finding), scrollIntoView: true, userEvent: "select" });
        view.focus();
      },
    });
  }

  /** Shows another file, or none. */
  open(path, docname = "") {
    this.#path = path;
    this.docname = docname || (this.#docnames.get(path) ?? "");
    this.#docnames.set(path, this.docname);
    if (this.docname) history.replaceState(null, "", `?${new URLSearchParams({ path, docname: this.docname })}`);
    for (const pane of [this.own, this.other]) pane.show();
    this.#counterpartTag = null;
    this.sync.redrawn();
    part("findings").replaceChildren();
    part("fix-all").disabled = part("fix-older").disabled = true;
    this.render();
  }

  /** Shows another page of the same catalog. */
  turnTo(docname) {
    this.open(this.#path, docname);
  }

  soon(delay = PAUSE_MS) {
    clearTimeout(this.#pause);
    this.#again = false;
    this.#pause = setTimeout(() => this.render(), delay);
  }

  /** One request at a time, so that a slow answer can never overwrite a newer one. */
  async render(isDrawn = false) {
    clearTimeout(this.#pause);
    this.#again = this.#busy;
    if (this.#busy || !this.#path) return;
    if (this.view.composing) return this.soon();
    const [path, docname, tag, { doc }] = [this.#path, this.docname, this.#counterpartTag, this.view.state];
    const source = doc.toString();
    // A long page is drawn first, and linted only if the pause lasts.
    const lint = isDrawn || !this.own.article.classList.contains("long");
    let lintNext = false;
    this.#busy = true;
    try {
      const answer = await ask("POST", "/render", { path, docname, source, lint, counterpart_tag: tag, pair: chosenPair(draft.project) });
      tell("render", null);
      if (path === this.#path && docname === this.docname && tag === this.#counterpartTag) this.#show(doc, source, answer, lint);
      lintNext = !lint && this.view.state.doc.eq(doc);
    } catch (error) {
      if (isPassing(error) && !this.#again) this.soon(RETRY_MS);
      if (error.code !== "offline") tell("render", error.message);
    } finally {
      this.#busy = false;
    }
    if (this.#again || lintNext) this.render(!this.#again);
  }

  #show(doc, text, answer, isLinted) {
    const { html, counterpart, counterpart_tag, error, findings, path } = answer;
    const { view } = this;
    if (view.composing) return this.soon();
    const isCurrent = view.state.doc.eq(doc); // if not, a newer answer is coming
    if (!isCurrent && html.length > LONG_PAGE && this.own.article.hasChildNodes()) return;
    const otherStays = counterpart_tag !== null && counterpart_tag === this.#counterpartTag;
    this.#counterpartTag = counterpart_tag;
    const language = languageOf(answer, answer.language);
    for (const each of document.querySelectorAll("[data-needs-other]")) each.hidden = !counterpart;
    this.own.label(language, counterpart && h("span", { lang: language.tag }, language.name));
    this.own.show(html, error);
    if (counterpart && !otherStays) {
      this.other.label(languageOf(answer, counterpart.language), counterpartHeading(answer, draft.project));
      this.other.show(counterpart.html, counterpart.notice);
      part("origin").textContent = counterpart.origin;
    }
    this.sync.redrawn(otherStays);
    const { docname, docnames } = answer;
    const detail = { language, source: counterpart && languageOf(answer, counterpart.language), docname, docnames };
    document.dispatchEvent(new CustomEvent("galley:preview", { detail }));
    if (!isCurrent) return; // its findings would be out of place
    if (view.hasFocus) this.sync.followCursor();
    if (!isLinted) return;
    const source = new Source(text);
    underline(view, source, findings.filter((each) => each.path === path)); // not those of an included file
    this.findings.show({ findings, source, path, hasBase: findings.some((each) => !each.new) });
    part("fix-all").disabled = !findings.some((each) => each.fix && each.new);
    part("fix-older").disabled = !findings.some((each) => each.fix && !each.new);
  }
}
