import js from '@eslint/js'
import globals from 'globals'

export default [
  { ignores: ['bin/', 'dist/', '.tools/', '**/testdata/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      'eqeqeq': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['supervisor/internal/render/**'], languageOptions: { globals: globals.browser } },
]
