// The pages that are open in this tab, and their saving. A save names the content that it replaces,
// so that one tab can never overwrite what another has written.
import { say } from "../galley/say.js";
import { ask, draft, isPassing, part, tell } from "./draft.js";
import { difference, step } from "./edits.js";
import { stash, takeOver } from "./unsaved.js";

const STASH_MS = 500;
const SAVE_MS = 700;
const LONGEST_UNSAVED_MS = 5000; // while typing never pauses
const RETRY_MS = 2000;
const STATUS = {
  saved: say("Saved", "已保存"),
  saving: say("Saving…", "保存中…"),
  offline: say("Offline: kept in this browser", "离线：已暂存在浏览器中"),
  unsaved: say("Not saved", "未保存"),
};

/** A file as the server has it now; `source` is null if there is none. */
export function fetchFile(path) {
  return ask("GET", `/files?${new URLSearchParams({ path })}`).catch((error) => {
    if (error.status === 404) return { path, source: null, blob: "", message: error.message };
    throw error;
  });
}

export class Pages extends Map {
  #timers = {};
  #saving = Promise.resolve();
  #roomy = true;

  /** `editor` makes a state from a path and a text, and applies a change to a page. */
  constructor(editor) {
    super();
    this.editor = editor;
    addEventListener("online", () => this.save());
    addEventListener("pagehide", () => this.#stash());
    addEventListener("beforeunload", (event) => this.#stash() || event.preventDefault());
    document.addEventListener("visibilitychange", () => (this.#stash(), this.save()));
    this.recover();
  }

  /** `saved` is the server's text with its id; `sent` holds texts whose saving got no answer. */
  add(path, saved, text = saved.source, sent = []) {
    const page = { path, saved, sent, state: this.editor.state(path, text), edited: text !== saved.source };
    this.set(path, page);
    return page;
  }

  /** Saves what a closed tab could not. */
  recover() {
    for (const { path, saved, text, sent } of takeOver(draft.id, (path) => this.has(path))) this.add(path, saved, text, sent);
    if (this.unsaved.length) this.save();
  }

  /** When the draft itself is gone. */
  forget() {
    for (const page of this.values()) stash(draft.id, page.path, (page.edited = null));
  }

  get unsaved() {
    return [...this.values()].filter((page) => page.edited);
  }

  edited(page) {
    page.edited = true;
    this.#timers.stash ??= setTimeout(() => this.#stash(), STASH_MS);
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
    const keep = ({ path, saved, sent, state }) => stash(draft.id, path, { path, saved, sent, text: state.doc.toString() });
    return (this.#roomy = this.unsaved.map(keep).every(Boolean));
  }

  /** Resolves when every page has been tried. */
  save() {
    clearTimeout(this.#timers.save);
    clearTimeout(this.#timers.longest);
    this.#timers.longest = null;
    return (this.#saving = this.#saving.then(() => this.#saveAll()));
  }

  async #saveAll() {
    let failure = null;
    for (const page of this.unsaved.filter((each) => !each.conflicted)) {
      await this.#savePage(page).catch((error) => (failure = error));
    }
    this.#stash();
    if (failure && isPassing(failure)) this.#saveIn(RETRY_MS);
    const offline = failure?.code === "offline" && this.#roomy;
    tell("save", failure && !offline && `${failure.message} ${say("Your text is still in the editor.", "你的文本仍保留在编辑器中。")}`);
    const stuck = failure || this.unsaved.some((page) => page.conflicted);
    this.#say(offline ? "offline" : stuck ? "unsaved" : this.unsaved.length ? "saving" : "saved");
  }

  async #savePage(page) {
    const { path, state } = page;
    const source = state.doc.toString();
    if (source !== page.saved.source || page.sent.length) {
      // Of the texts that go unanswered, the first is the one that may have arrived.
      page.sent = [...new Set([...page.sent.slice(0, 1), source])];
      try {
        const request = { path, source, version: draft.version, replaces: page.saved.blob, typing: !page.overruling };
        page.saved = { source, blob: (await ask("PUT", "/files", request)).blob };
      } catch (error) {
        if (error.status !== 409) throw error;
        return this.#reconcile(page, await fetchFile(path));
      }
    }
    Object.assign(page, { sent: [], overruling: false, edited: page.state.doc !== state.doc });
    if (!page.edited) stash(draft.id, path, null);
  }

  #reconcile(page, theirs) {
    const harmless = theirs.blob === page.saved.blob || [page.saved.source, ...page.sent].includes(theirs.source);
    const settle = (text) => {
      tell(`conflict ${page.path}`, null);
      Object.assign(page, { saved: theirs, sent: [], conflicted: false, overruling: !harmless });
      if (text !== undefined) this.replaceText(page, text);
      this.#saveIn(0);
    };
    if (harmless) return settle();
    page.conflicted = true;
    const merge = async () => {
      const mine = page.state.doc.toString();
      const { source } = await ask("POST", "/merge", { ancestor: page.saved.source ?? "", mine, theirs: theirs.source });
      if (mine === page.state.doc.toString()) settle(source);
    };
    const discard = () => {
      tell(`conflict ${page.path}`, null);
      stash(draft.id, page.path, null);
      Object.assign(page, { edited: false, conflicted: false });
      this.save().then(() => this.refresh());
    };
    const actions = {
      ...(theirs.source !== null && { [say("Merge both", "合并两者")]: () => merge().catch((error) => tell("action", error.message)) }),
      [say("Keep mine", "保留我的")]: () => settle(),
      [say("Take the other", "采用另一份")]: theirs.source === null ? discard : () => settle(theirs.source),
    };
    const message =
      theirs.source === null
        ? say(`${page.path} was deleted or renamed elsewhere. Your text here is not saved yet.`, `${page.path} 已在别处被删除或重命名，你在这里的文本尚未保存。`)
        : say(`${page.path} was also changed elsewhere, perhaps in another tab. Your text here is not saved yet.`, `${page.path} 也在别处（可能是另一个标签页）被修改了，你在这里的文本尚未保存。`);
    tell(`conflict ${page.path}`, message, { tone: "warn", actions });
  }

  replaceText(page, text) {
    this.editor.change(page, step(difference(page.state.doc.toString(), text)));
  }

  /** Brings the pages with no unsaved text up to date with the server, and closes those that are gone. */
  async refresh() {
    await ask("GET", "");
    for (const page of [...this.values()].filter((each) => !each.edited)) {
      const { saved } = page;
      const theirs = await fetchFile(page.path);
      if (page.edited || page.saved !== saved || theirs.blob === saved.blob) continue;
      page.saved = theirs;
      theirs.source === null ? this.editor.close(page) : this.replaceText(page, theirs.source);
    }
  }

  /** An action on the whole draft, after everything typed has been saved. */
  async act(path, body = {}) {
    await this.requireSaved();
    try {
      return await ask("POST", path, { ...body, version: draft.version });
    } finally {
      await this.refresh().catch(() => {}); // the next save would find what this missed
    }
  }

  async requireSaved() {
    await this.save();
    if (this.unsaved.length) await this.save();
    if (this.unsaved.length) throw new Error(say("This has to wait until your text is saved.", "请等文本保存成功后再进行此操作。"));
  }
}
