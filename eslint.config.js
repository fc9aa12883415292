// ESLint's recommended rules.  scripts/lint.sh installs it.
const js = require('@eslint/js');
const globals = require('globals');

const forNode = ['test/scripts/*/*.js'];

module.exports = [
  js.configs.recommended,
  {ignores: forNode, languageOptions: {sourceType: 'script', globals: globals.browser}},
  {
    files: forNode,
    languageOptions: {sourceType: 'commonjs', globals: globals.node},
    // These tests put control characters into names on purpose.
    rules: {'no-control-regex': 'off', 'no-unused-vars': ['error', {ignoreRestSiblings: true}]},
  },
];
