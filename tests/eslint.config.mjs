// Used from the project's root: eslint --config tests/eslint.config.mjs
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "tests/fixtures/", "tests/golden/", "**/*.cases/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { eqeqeq: ["error", "smart"], "no-unused-vars": ["error", { argsIgnorePattern: "^_" }] },
  },
  // Runtimes go into programs as scripts, and Hop's runtime has no optional catch binding.
  {
    files: ["stages/**/*.js"],
    languageOptions: { sourceType: "commonjs" },
    rules: { "no-unused-vars": ["error", { argsIgnorePattern: "^_", caughtErrors: "none" }] },
  },
];
