import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  // Sample projects are inputs to mutbox, and dot folders hold tools.
  { ignores: ["**/.*/", "testdata/", "test/e2e/testdata/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property, message: "Project text must stay text." }))],
    },
  },
  { files: ["reports/testdata/**", "internal/**", "integrations/**"], languageOptions: { globals: globals.node } },
];
