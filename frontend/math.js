// MathJax as one file that loads nothing: TeX in, SVG out, with the safe extension on.
import { MathJaxMhchemFontExtension } from "@mathjax/mathjax-mhchem-font-extension/mjs/svg.js";
import { MathJaxTexFont } from "@mathjax/mathjax-tex-font/mjs/svg.js";
import { browserAdaptor } from "@mathjax/src/js/adaptors/browserAdaptor.js";
import { RegisterHTMLHandler } from "@mathjax/src/js/handlers/html.js";
import { TeX } from "@mathjax/src/js/input/tex.js";
import { mathjax } from "@mathjax/src/js/mathjax.js";
import { SVG } from "@mathjax/src/js/output/svg.js";
import { SafeHandler } from "@mathjax/src/js/ui/safe/SafeHandler.js";
import "@mathjax/src/js/input/tex/ams/AmsConfiguration.js";
import "@mathjax/src/js/input/tex/amscd/AmsCdConfiguration.js";
import "@mathjax/src/js/input/tex/bbox/BboxConfiguration.js";
import "@mathjax/src/js/input/tex/boldsymbol/BoldsymbolConfiguration.js";
import "@mathjax/src/js/input/tex/braket/BraketConfiguration.js";
import "@mathjax/src/js/input/tex/cancel/CancelConfiguration.js";
import "@mathjax/src/js/input/tex/color/ColorConfiguration.js";
import "@mathjax/src/js/input/tex/enclose/EncloseConfiguration.js";
import "@mathjax/src/js/input/tex/extpfeil/ExtpfeilConfiguration.js";
import "@mathjax/src/js/input/tex/mathtools/MathtoolsConfiguration.js";
import "@mathjax/src/js/input/tex/mhchem/MhchemConfiguration.js";
import "@mathjax/src/js/input/tex/newcommand/NewcommandConfiguration.js";
import "@mathjax/src/js/input/tex/noundefined/NoUndefinedConfiguration.js";
import "@mathjax/src/js/input/tex/unicode/UnicodeConfiguration.js";
import "@mathjax/src/js/input/tex/verb/VerbConfiguration.js";

const PACKAGES =
  "base ams amscd bbox boldsymbol braket cancel color enclose extpfeil mathtools mhchem newcommand noundefined " +
  "unicode verb";
const LOADING = /\\require\s*\{[^{}]*\}/g;
// Sphinx puts any formula of several lines in `split`, which only MathJax 4 refuses around these.
const NEEDLESS_SPLIT = /^\s*\\begin\{split\}(\s*\\begin\{(?:align|flalign|gather|multline|eqnarray)(?!ed)[^]*)\\end\{split\}\s*$/;
const DELIMITERS = /^\s*\\[[(]([\s\S]*)\\[\])]\s*$/;

SafeHandler(RegisterHTMLHandler(browserAdaptor()));
MathJaxTexFont.addExtension(MathJaxMhchemFontExtension);
const output = new SVG({ fontData: MathJaxTexFont, fontCache: "none", linebreaks: { inline: false } });
const engine = mathjax.document(document, {
  InputJax: new TeX({ packages: PACKAGES.split(" ") }),
  OutputJax: output,
  safeOptions: { allow: { URLs: "none", classes: "none", cssIDs: "none", styles: "safe" } },
});
// A formula drawn before is copied, so that a page redrawn while typing does not flicker.
const drawn = new Map();

function draw(tex, macros, display) {
  const key = `${display} ${macros}${tex}`;
  if (!drawn.has(key)) {
    engine.inputJax[0].reset();
    if (macros) engine.convert(macros);
    drawn.set(key, engine.convert(tex.replace(LOADING, "").replace(NEEDLESS_SPLIT, "$1"), { display }));
  }
  const formula = drawn.get(key).cloneNode(true);
  formula.setAttribute("role", "img");
  formula.setAttribute("aria-label", tex);
  formula.querySelector("svg")?.setAttribute("aria-hidden", "true");
  return formula;
}

function typeset(root) {
  for (const element of root.querySelectorAll(".math:not([data-tex])")) {
    const texts = [...element.childNodes].filter((node) => !node.classList?.contains("eqno"));
    const written = texts.map((node) => node.textContent).join("");
    const tex = DELIMITERS.exec(written)?.[1] ?? written;
    element.dataset.tex = tex;
    try {
      const formula = draw(tex, element.dataset.macros ?? "", element.tagName === "DIV");
      texts.forEach((node) => node.remove());
      element.append(formula);
    } catch (error) {
      element.title = error.message;
    }
  }
  if (!document.getElementById("MJX-SVG-styles")) document.head.append(output.styleSheet(engine));
}

window.galleyTypeset = typeset;
typeset(document);
