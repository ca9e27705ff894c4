// Complete labels, directives, roles and API names from the site's index.
import { autocompletion } from "../vendor/codemirror.min.js";
import { MACRO } from "./macros.js";

const LOOK_BACK = 200;
const described = (table) => Object.entries(table).map(([label, detail]) => ({ label, detail }));
const followedBy = (words, ending) => words.map((label) => ({ label, apply: label + ending }));

/**
 * What stands before the cursor, with the word being typed as its group; and what is offered there.
 * @type {[RegExp, (names: any, word: string) => {label: string}[]][]}
 */
const PLACES = [
  [/[:{]ref[:}]`(?:[^`<]*<)?([\w.-]*)$/, (names) => described(names.labels)],
  [new RegExp(`${MACRO}: *([\\w.]*)$`), (names) => described(names.apis)],
  [/(?:\.\. +py:\w+:: +|[:{](?:func|class|meth|obj)[:}]`~?)([\w.]*)$/, (names) => described(names.apis)],
  [/^\s*\.\. +([\w:-]*)$/, (names) => followedBy(names.directives, ":: ")],
  [/^\s*```\{([\w:-]*)$/, (names) => followedBy(names.directives, "}")],
  [/\S\s+:([a-z]+)$/, (names) => followedBy(names.roles, ":`")],
  [/(?<![\w./])([A-Za-z]\w*\.[\w.]*)$/, (names, word) => described(names.apis).filter(({ label }) => label.startsWith(`${word.split(".")[0]}.`))],
];

/** `names` gives a promise of the index's names. */
export function completion(names) {
  /** @param {any} context */
  async function source({ state, pos, view }) {
    if (view?.composing) return null;
    const before = state.sliceDoc(Math.max(state.doc.lineAt(pos).from, pos - LOOK_BACK), pos);
    for (const [pattern, offered] of PLACES) {
      const word = pattern.exec(before)?.[1];
      const known = word !== undefined && (await names().catch(() => null));
      if (known) return { from: pos - word.length, options: offered(known, word), validFor: /^[\w.:-]+$/ };
    }
    return null;
  }
  return autocompletion({ override: [source], icons: false, maxRenderedOptions: 50 });
}
