const recommended = require("@eslint/js").configs.recommended;
const { browser } = require("globals");

// A page has flame.js and then one of the others, in one scope.
const fromFlame = { Flame: "readonly", amount: "readonly", cssColour: "readonly", matcher: "readonly", percent: "readonly", svgElement: "readonly" };

module.exports = [
  { ...recommended, files: ["src/**/*.js"], languageOptions: { sourceType: "script", globals: browser } },
  { files: ["src/**/{page,svg}.js"], languageOptions: { globals: fromFlame } },
];
