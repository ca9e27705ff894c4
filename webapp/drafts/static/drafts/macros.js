// The keywords of the lines that the project's plug-ins expand.
import { draft } from "./draft.js";

const escaped = (/** @type {string} */ word) => word.replace(/[^\w]/g, "\\$&");

/** The source of a pattern for any of them. With none, it matches nothing. */
export const MACRO = `(?:${draft.macros?.map(escaped).join("|") || "(?!)"})`;
