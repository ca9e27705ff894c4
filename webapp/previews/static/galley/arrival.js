// A link from the drift page opens at what it was about: a finding, or a catalog's first passage to translate.
import { holdInView } from "./hold.js";
import { findings } from "./workspace.js";

function arrive(shown) {
  const [, rule, line] = location.hash.match(/^#finding-([\w-]+)-(\d+)$/) ?? [];
  const finding = shown.findings.find((each) => each.rule === rule && each.line === Number(line));
  if (finding) findings.select(finding);
  const state = location.hash.match(/^#(fuzzy|untranslated)$/)?.[1];
  const passage = state && shown.article?.querySelector(`.${state}`);
  if (!passage) return;
  passage.scrollIntoView({ block: "center" });
  holdInView(passage);
}

// The findings are drawn, and the panes levelled, just after the event.
document.addEventListener("galley:sheet", ({ detail }) => queueMicrotask(() => arrive(detail)));
