import { showConflicts, watchBase } from "./base.js";
import { ask, draft } from "./draft.js";

showConflicts((path) => location.assign(`../?${new URLSearchParams({ path })}`));
watchBase(() => ask("POST", "/update", { version: draft.version }).then(() => location.reload()));
