// Typed translations on their way into a catalog's text. The server knows how an entry is written, so each
// waits here, and in the browser's storage, until its edits have come back.
import { say } from "../galley/say.js";
import { Source } from "../galley/source.js";
import { ask, draft, fetchFile, isPassing, tell } from "./draft.js";
import { changesOf } from "./edits.js";

const PREFIX = `galley-translation ${draft.id} `;

function stored(action) {
  try {
    return action();
  } catch {
    return null; // without storage, only the tab holds it
  }
}

export class Translations extends Map {
  #sending = Promise.resolve();

  /** `pages` are the open files. What a closed tab left is taken over. */
  constructor(pages) {
    super();
    this.pages = pages;
    const keys = stored(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
    for (const key of keys) this.set(key, JSON.parse(localStorage[key]));
  }

  waitingFor(path, msgid) {
    return this.get(`${PREFIX}${path} ${msgid}`);
  }

  /** `typed` is `{ path, docname, msgid, msgstr }`. */
  keep(typed) {
    const key = `${PREFIX}${typed.path} ${typed.msgid}`;
    this.set(key, typed);
    stored(() => localStorage.setItem(key, JSON.stringify(typed)));
  }

  get refused() {
    return [...this.values()].some((typed) => typed.refused);
  }

  #drop(key) {
    this.delete(key);
    stored(() => localStorage.removeItem(key));
  }

  forget() {
    for (const key of this.keys()) this.#drop(key);
  }

  /** One request at a time. Throws only what may pass; a refused translation waits until the catalog is mended. */
  send() {
    const all = async () => {
      for (const key of [...this.keys()]) {
        while (this.has(key) && (await this.#sendOne(key)));
      }
    };
    return (this.#sending = this.#sending.then(all, all));
  }

  async #pageAt(path) {
    const file = this.pages.has(path) ? null : await fetchFile(path);
    return this.pages.get(path) ?? this.pages.add(path, { ...file, source: file.source ?? "" });
  }

  /** Gives whether the server answered. An answer about older text is left unused, and asked for again. */
  async #sendOne(key) {
    const typed = this.get(key);
    const { path, docname, msgid, msgstr } = typed;
    try {
      const page = await this.#pageAt(path);
      const { doc } = page.state;
      const source = doc.toString();
      const { edits } = await ask("POST", "/entry", { path, docname, msgid, msgstr, source });
      if (page.state.doc !== doc || this.pages.get(path) !== page) return true;
      tell(key, null);
      if (edits.length) this.pages.editor.change(page, { changes: changesOf(new Source(source), edits), userEvent: "input.translate" });
      if (this.get(key) === typed) this.#drop(key);
      return true;
    } catch (error) {
      if (isPassing(error)) throw error;
      typed.refused = true;
      const discard = () => (this.#drop(key), tell(key, null), this.pages.save());
      tell(key, error.message, { actions: { [say("Discard this translation")]: discard } });
      return false;
    }
  }
}
