// The sidebar, and formulas.
import { typeset } from "../galley/math.js";
import "./search.js";

const sidebar = document.querySelector("nav.sidebar");

document.querySelector("[data-show-sidebar]").addEventListener("click", ({ currentTarget }) => {
  currentTarget.ariaExpanded = String(sidebar.classList.toggle("shown"));
});

const current = sidebar.querySelector("[aria-current]");
if (current) sidebar.scrollTop = current.getBoundingClientRect().top - sidebar.getBoundingClientRect().top - sidebar.clientHeight / 3;
typeset(document.querySelector("main"));
