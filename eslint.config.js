import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "client/js/types/"] },
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2022, globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 100 }],
      "no-var": "error",
      "prefer-const": "error",
      // Names and messages come from other players, so nothing is ever parsed as HTML.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  // Tests run in Node, and hand functions to the browser too.
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
