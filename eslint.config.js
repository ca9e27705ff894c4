export { default } from "./frontend/eslint.js";
