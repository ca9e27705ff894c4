// A project's languages in the browser: what marks a pane as one's, and the pair that the reader has picked.
import { h } from "./dom.js";
import { say } from "./say.js";

const cookieName = (project) => `galley_pair_${project}`;

/** Language codes. The server reads the same cookie for the workspace. */
export function chosenPair(project) {
  const start = `${cookieName(project)}=`;
  return document.cookie.split("; ").find((each) => each.startsWith(start))?.slice(start.length).split(".") ?? [];
}

// While capturing, so that the menu's own listeners find the choice stored.
document.addEventListener(
  "change",
  ({ target }) => {
    const project = target.dataset?.pairOf;
    if (project) document.cookie = `${cookieName(project)}=${target.value}; path=/; max-age=31536000; samesite=lax`;
  },
  true,
);

export const languageOf = (answer, code) => answer.languages.find((each) => each.code === code);

export const markLanguage = (article, { tag, direction }) => Object.assign(article, { lang: tag, dir: direction });

/** The heading of a rendering's counterpart: its language's name, or a menu if there are others to pick. */
export function counterpartHeading(answer, project) {
  const shown = languageOf(answer, answer.counterpart.language);
  const others = answer.languages.filter(({ code }) => code !== answer.language);
  if (others.length < 2) return h("b", { lang: shown.tag }, shown.name);
  const options = others.map(({ code, tag, name }) => h("option", { value: `${answer.language}.${code}`, lang: tag }, name));
  const menu = h("select", { "data-pair-of": project, "aria-label": say("Language to compare with") }, ...options);
  menu.selectedIndex = others.indexOf(shown);
  return menu;
}
