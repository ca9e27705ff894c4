// The rules are here, beside node_modules. ESLint only looks below the file that names them, at the root.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "**/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
  { files: ["tests/**", "frontend/bundles.js"], languageOptions: { globals: globals.node } },
];
