// The texts of one paste box: the shared one, if the page has one, and the reader's own, kept for this tab.
// A version is [text, path, format]. They are stored one after another in a single list.
const FIELDS = 3;

export class Versions {
  own = [];
  #key;

  constructor(key, shared) {
    this.#key = key;
    this.shared = shared;
    const stored = JSON.parse(sessionStorage.getItem(key) ?? "[]");
    while (stored.length) this.own.push(stored.splice(0, FIELDS));
    this.own = this.own.filter((each) => !this.#isShared(each));
    this.current = shared ?? this.own[0];
  }

  #isShared(version) {
    return this.shared?.every((field, index) => field === version[index]);
  }

  /** Editing the shared text starts another version, so that no earlier edits are overwritten. */
  edit(version) {
    const place = this.own.includes(this.current) ? this.own.indexOf(this.current) : this.own.length;
    const kept = this.#isShared(version) ? [] : [version];
    this.own.splice(place, 1, ...kept);
    this.current = kept[0] ?? this.shared;
    // A text that is too large to keep must not take the others with it.
    this.#store(this.own) || this.#store(this.own.filter((each) => each !== version));
  }

  #store(versions) {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(versions.flat()));
      return true;
    } catch {
      return false;
    }
  }
}
