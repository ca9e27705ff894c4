// The sidebar with the sections of the page, and formulas.
import { h } from "../galley/dom.js";
import { typeset } from "../galley/math.js";
import "./search.js";

const sidebar = document.querySelector("nav.sidebar");

document.querySelector("[data-show-sidebar]").addEventListener("click", ({ currentTarget }) => {
  currentTarget.ariaExpanded = String(sidebar.classList.toggle("shown"));
});

const current = sidebar.querySelector("[aria-current]");
const headings = [...document.querySelectorAll("main section[id] > h2")];
const sections = headings.map(({ parentElement, textContent }) => h("li", {}, h("a", { href: `#${parentElement.id}` }, textContent)));
if (sections.length > 1) current?.after(h("ul", { class: "sections" }, sections));
if (current) sidebar.scrollTop = current.getBoundingClientRect().top - sidebar.getBoundingClientRect().top - sidebar.clientHeight / 3;
typeset(document.querySelector("main"));
