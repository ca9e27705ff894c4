// Naming the draft, and renaming, deleting and reverting a file. Each waits, as text does, until it can be sent.
import { say } from "../galley/say.js";
import { ask, draft, fetchFile, isPassing, tell } from "./draft.js";
import { stash, takeOver } from "./unsaved.js";

const exists = async (path) => (await fetchFile(path)).blob !== "";
const post = (route, body) => ask("POST", route, { ...body, version: draft.version });

/** Text that was written after the action was asked for is not thrown away with it. */
async function checkUnchanged({ path, seen }) {
  if (seen === undefined || seen === (await fetchFile(path)).source) return;
  throw new Error(say("{path} has changed since you asked, so it was left as it is.", { path }));
}

// An answer can be lost, so each first looks whether it has been done already.
const KINDS = {
  title: {
    notice: () => null,
    send: ({ title }) => ask("PATCH", "", { title }),
  },
  rename: {
    notice: ({ path, new_path }) => say("{path} is waiting to be renamed to {new_path}.", { path, new_path }),
    async send({ path, new_path }) {
      const moved = !(await exists(path)) && (await fetchFile(new_path));
      return moved?.blob ? moved : post("/rename", { path, new_path });
    },
  },
  delete: {
    notice: ({ path }) => say("{path} is waiting to be deleted.", { path }),
    async send(action) {
      if (await exists(action.path)) return checkUnchanged(action).then(() => post("/delete", { path: action.path }));
    },
  },
  revert: {
    notice: ({ path }) => say("The changes to {path} are waiting to be undone.", { path }),
    async send(action) {
      const isChanged = draft.files.some((file) => file.path === action.path);
      if (isChanged) return checkUnchanged(action).then(() => post("/revert", { path: action.path }));
    },
  },
};

const slotOf = ({ path = "" }) => `action ${path}`; // a later action on a file takes the place of an earlier

export class Actions {
  #waiting = new Map();
  #askers = new Map();
  #shown = new WeakSet();

  /** `onCancel` is called when the writer takes an action back. */
  constructor(onCancel) {
    this.onCancel = onCancel;
  }

  get size() {
    return this.#waiting.size;
  }

  /** The action that waits for a file or, with no path, for the draft's name. */
  on(path) {
    return this.#waiting.get(slotOf({ path }));
  }

  add(action) {
    this.#waiting.set(slotOf(action), action);
    stash(slotOf(action), { action });
  }

  adopt(entry) {
    takeOver(entry, slotOf(entry.action));
    this.#waiting.set(slotOf(entry.action), entry.action);
  }

  remove(action) {
    if (this.on(action.path) !== action) return;
    this.#waiting.delete(slotOf(action));
    stash(slotOf(action), null);
    tell(slotOf(action), null);
  }

  clear() {
    for (const action of this.#waiting.values()) this.remove(action);
  }

  stash(abandoned) {
    return [...this.#waiting].map(([slot, action]) => stash(slot, { action, abandoned })).every(Boolean);
  }

  /** Adds it and calls `attempt`. Gives whether it is done by then, and throws if it was refused. */
  async request(action, attempt) {
    const asker = {};
    this.#askers.set(action, asker);
    this.add(action);
    await attempt();
    this.#askers.delete(action);
    if (asker.refusal) throw asker.refusal;
    return this.on(action.path) !== action;
  }

  /** Sends those whose path `isReady`, and calls `onDone` with each and its answer. Throws if the rest must wait. */
  async send(isReady, onDone) {
    for (const action of [...this.#waiting.values()].filter((each) => isReady(each.path))) {
      try {
        await ask("GET", "");
        if (this.on(action.path) !== action) continue;
        const answer = await KINDS[action.kind].send(action);
        this.remove(action);
        await onDone(action, answer);
      } catch (error) {
        if (isPassing(error)) throw error;
        if (error.status === 409) continue; // the draft has changed this very moment
        this.remove(action);
        this.#askers.has(action) ? (this.#askers.get(action).refusal = error) : tell(`refused ${action.path}`, error.message);
      }
    }
  }

  showWaiting() {
    for (const [slot, action] of this.#waiting) {
      const actions = { [say("Cancel")]: () => (this.remove(action), this.onCancel()) };
      if (!this.#shown.has(action)) tell(slot, KINDS[action.kind].notice(action), { tone: "", actions });
      this.#shown.add(action);
    }
  }
}
