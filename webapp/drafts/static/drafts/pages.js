// The pages that are open in this tab, and their saving. A save names the content that it replaces,
// so that one tab can never overwrite what another has written.
import { say } from "../galley/say.js";
import { Actions } from "./actions.js";
import { offerChoice, showRefusal } from "./clashes.js";
import { ask, draft, fetchFile, isPassing, part, tell } from "./draft.js";
import { difference, step } from "./edits.js";
import { Translations } from "./translations.js";
import { fromElsewhere } from "./undo.js";
import { forgetOthers, othersEntries, stash, takeOver } from "./unsaved.js";

const STASH_MS = 500;
const SAVE_MS = 700;
const LONGEST_UNSAVED_MS = 5000; // while typing never pauses
const RETRY_MS = 2000;
const STATUS = {
  saved: say("Saved"),
  saving: say("Saving…"),
  offline: say("Offline: kept in this browser"),
  unsaved: say("Not saved"),
};

const textOf = (page) => page.state.doc.toString();

export class Pages extends Map {
  actions = new Actions(() => this.save());
  translations = new Translations(this);
  #timers = {};
  #saving = Promise.resolve();
  #roomy = true;
  #closing = false;
  #claimed = new Set(); // keys of other tabs' entries to take over, though those tabs may still be open

  /** `editor` makes a state from a path and a text, applies a change to a page, and follows one that moves or goes. */
  constructor(editor) {
    super();
    this.editor = editor;
    addEventListener("online", () => this.save());
    addEventListener("pagehide", () => ((this.#closing = true), this.#stash()));
    addEventListener("pageshow", ({ persisted }) => persisted && ((this.#closing = false), this.save()));
    addEventListener("storage", () => this.#left.length && this.save());
    addEventListener("beforeunload", (event) => this.#stash() || event.preventDefault());
    document.addEventListener("visibilitychange", () => (this.#stash(), this.save()));
    this.#claim(); // a tab that crashed could not say that it was closing
    this.#recover();
    if (this.#pending) this.#say("saving"), this.save();
  }

  /** `saved` is the server's text with its id; `sent` holds texts whose saving got no answer. */
  add(path, saved, text = saved.source, sent = []) {
    const page = { path, saved, sent, state: this.editor.state(path, text), edited: text !== saved.source || sent.length > 0 };
    this.set(path, page);
    return page;
  }

  #claim() {
    for (const { key } of othersEntries()) this.#claimed.add(key);
  }

  /** What other tabs have left to this one. */
  get #left() {
    const entries = othersEntries();
    // A claim lapses once the other tab has saved, or its later typing would be taken from it.
    this.#claimed = new Set(entries.map(({ key }) => key).filter((key) => this.#claimed.has(key)));
    return entries.filter((entry) => entry.abandoned || this.#claimed.has(entry.key));
  }

  /** Takes over what is left for each page that has nothing unsaved. The rest waits its turn. */
  #recover() {
    for (const entry of this.#closing ? [] : this.#left) {
      const { key, action, path, saved, text, sent } = entry;
      if (action ? this.actions.on(action.path) : this.get(path)?.edited) continue;
      this.#claimed.delete(key);
      if (action) {
        this.actions.adopt(entry);
        continue;
      }
      takeOver(entry, path);
      const page = this.get(path) ?? this.add(path, saved, text);
      Object.assign(page, { saved, sent, edited: true, recovered: true });
      this.#receive(page, text);
    }
  }

  /** When the draft itself is gone. */
  forget() {
    for (const page of this.values()) stash(page.path, (page.edited = null));
    this.actions.clear();
    this.translations.forget();
    forgetOthers();
  }

  get unsaved() {
    return [...this.values()].filter((page) => page.edited);
  }

  get #pending() {
    return this.unsaved.length + this.actions.size + this.translations.size + this.#left.length > 0;
  }

  edited(page) {
    page.edited = true;
    this.#timers.stash ??= setTimeout(() => this.#stash(), STASH_MS);
    this.waiting();
  }

  /** Something has been typed, which is to be saved after a pause. */
  waiting() {
    this.#timers.longest ??= setTimeout(() => this.save(), LONGEST_UNSAVED_MS);
    this.#saveIn(SAVE_MS);
    if (part("status").dataset.status === "saved") this.#say("saving");
  }

  #saveIn(delay) {
    clearTimeout(this.#timers.save);
    this.#timers.save = setTimeout(() => this.save(), delay);
  }

  #say(status) {
    Object.assign(part("status"), { textContent: STATUS[status] }).dataset.status = status;
  }

  #stash() {
    clearTimeout(this.#timers.stash);
    this.#timers.stash = null;
    const abandoned = this.#closing;
    function keep(page) {
      const [{ path, saved, sent }, text] = [page, textOf(page)];
      return stash(path, text !== saved.source || sent.length ? { path, saved, sent, text, abandoned } : null);
    }
    return (this.#roomy = [...this.unsaved.map(keep), this.actions.stash(abandoned)].every(Boolean));
  }

  /** Resolves when everything that waits has been tried. */
  save() {
    clearTimeout(this.#timers.save);
    clearTimeout(this.#timers.longest);
    this.#timers.longest = null;
    return (this.#saving = this.#saving.then(() => this.#saveAll()));
  }

  async #saveAll() {
    let failure = /** @type {any} */ (null);
    const note = (error) => (failure = error);
    this.#recover();
    await this.translations.send().catch(note);
    for (const page of this.unsaved.filter((each) => !each.conflicted)) await this.#savePage(page).catch(note);
    const isReady = (path) => !path || !(this.get(path)?.edited || this.#left.some((entry) => entry.path === path));
    if (!failure) await this.actions.send(isReady, (action, answer) => this.#acted(action, answer)).catch(note);
    this.#recover();
    this.#stash();
    const isStuck = (page) => page.conflicted || page.refused;
    const stuck = failure || this.unsaved.some(isStuck) || this.translations.refused;
    if (stuck) this.actions.showWaiting();
    if (failure) this.#saveIn(RETRY_MS);
    else if (stuck ? this.unsaved.some((page) => !isStuck(page)) : this.#pending) this.#saveIn(SAVE_MS);
    const offline = failure?.code === "offline" && this.#roomy;
    tell("save", failure && !offline && `${failure.message} ${say("Your text is still in the editor.")}`);
    this.#say(offline ? "offline" : stuck ? "unsaved" : this.#pending ? "saving" : "saved");
  }

  /** Throws only what may pass. */
  async #savePage(page) {
    const { path, state, sent } = page;
    const source = state.doc.toString();
    try {
      if (source !== page.saved.source || sent.length) {
        // Of the texts that go unanswered, the first and the last are the ones likely to have arrived.
        page.sent = [...new Set([...sent.slice(0, 1), ...sent.slice(-1), source])];
        const request = { path, source, version: draft.version, replaces: page.saved.blob, typing: !page.overruling };
        const answer = await ask("PUT", "/files", request).catch((error) => (error.status === 409 ? null : Promise.reject(error)));
        if (!answer) return await this.#reconcile(page);
        page.saved = { source, blob: answer.blob };
      }
    } catch (error) {
      if (isPassing(error)) throw error;
      Object.assign(page, { sent, refused: true });
      // As a step that can be undone, since the history could not take the text either.
      return showRefusal(page, error, () => this.editor.change(page, step(difference(textOf(page), page.saved.source ?? ""))));
    }
    if (page.refused) tell(`conflict ${path}`, null);
    Object.assign(page, { sent: [], overruling: false, refused: false, recovered: false, edited: page.state.doc !== state.doc });
    if (!page.edited) stash(path, null);
  }

  /** Where a file that is gone has been moved to, if that can be told. */
  async #newPathOf({ path, saved }) {
    const { files } = await ask("GET", "");
    const asked = this.actions.on(path)?.new_path;
    const isIt = (file) => file.path === asked || file.base_path === path || (file.change === "added" && file.blob === saved.blob);
    return files.find((file) => file.blob && file.path !== path && isIt(file))?.path;
  }

  /** The page goes on under another path, with whatever is unsaved in it. */
  #move(page, path) {
    this.add(path, page.saved, textOf(page), page.sent);
    page.edited = false;
    stash(page.path, null);
    this.#stash();
    this.editor.close(page, path);
  }

  async #acted({ kind, path }, answer) {
    if (kind === "rename" && this.has(path) && !this.get(answer.path)?.edited) this.#move(this.get(path), answer.path);
    if (kind !== "title") await this.refresh().catch(() => {}); // the next save would find what this missed
    this.editor.acted(path, kind === "rename" ? answer.path : undefined);
  }

  async #reconcile(page) {
    const { path } = page;
    const theirs = await fetchFile(path);
    const newPath = theirs.source === null && (await this.#newPathOf(page));
    if (newPath && !this.get(newPath)?.edited) return this.#move(page, newPath);
    const harmless = theirs.blob === page.saved.blob || [page.saved.source, ...page.sent].includes(theirs.source);
    const settle = (text) => {
      tell(`conflict ${path}`, null);
      Object.assign(page, { saved: theirs, sent: [], conflicted: false, refused: false, overruling: !harmless });
      if (text !== undefined) this.#receive(page, text);
      this.#stash();
      this.save();
    };
    if (harmless) return settle();
    const merged = (mine) => ask("POST", "/merge", { ancestor: page.saved.source ?? "", mine, theirs: theirs.source });
    const left = textOf(page);
    // A tab's last save may arrive as it closes, and be built on before what it left is taken over.
    if (page.recovered && theirs.source !== null && left !== page.saved.source) {
      const both = await merged(left).catch(() => null);
      if (both?.source === theirs.source && left === textOf(page)) return settle(theirs.source);
    }
    page.conflicted = true;
    /** Asks the server about my text, and goes on unless that has changed meanwhile. */
    const withMine = (request, then) => async () => {
      const mine = textOf(page);
      const answer = await request(mine);
      if (page.conflicted && mine === textOf(page)) await then(answer);
    };
    const discard = () => {
      tell(`conflict ${path}`, null);
      stash(path, null);
      Object.assign(page, { edited: false, conflicted: false });
      this.editor.close(page);
      return this.save();
    };
    offerChoice(page, {
      merge: theirs.source !== null && withMine(merged, ({ source }) => settle(source)),
      keepMine: () => settle(),
      takeOther: withMine((source) => ask("POST", "/history", { path, source }), theirs.source === null ? discard : () => settle(theirs.source)),
    });
  }

  #receive(page, text) {
    if (text !== textOf(page)) for (const change of fromElsewhere(page.state, text)) this.editor.change(page, change);
  }

  /** Brings the pages with no unsaved text up to date with the server, and closes those that are gone. */
  async refresh() {
    await ask("GET", "");
    for (const page of [...this.values()].filter((each) => !each.edited)) {
      const { saved } = page;
      const theirs = await fetchFile(page.path);
      if (page.edited || page.saved !== saved || theirs.blob === saved.blob || this.get(page.path) !== page) continue;
      page.saved = theirs;
      theirs.source === null ? this.editor.close(page) : this.#receive(page, theirs.source);
    }
  }

  /** An action that can wait for the connection. Gives whether it is done; a refusal is thrown. */
  request(action) {
    const page = this.get(action.path);
    return this.actions.request({ ...action, seen: page && textOf(page) }, () => this.save());
  }

  /** An action on the whole draft that needs an answer now, after everything typed has been saved. */
  async act(path, body = {}) {
    await this.requireSaved();
    try {
      return await ask("POST", path, { ...body, version: draft.version });
    } finally {
      await this.refresh().catch(() => {}); // the next save would find what this missed
    }
  }

  /** Other tabs' text included. */
  async requireSaved() {
    this.#claim();
    for (let tries = 2 + this.#left.length; tries > 0; tries--) {
      await this.save();
      if (!this.#pending) return;
    }
    throw new Error(say("This has to wait until your text is saved."));
  }
}
