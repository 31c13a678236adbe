const recommended = require("@eslint/js").configs.recommended;
const { browser } = require("globals");

module.exports = [{ ...recommended, files: ["src/**/*.js"], languageOptions: { sourceType: "module", globals: browser } }];
