- id: galley-lint
  name: galley lint
  description: Lint Sphinx pages.
  entry: galley lint
  language: python
  files: \.(rst|md|ipynb)$
  # One process reads the site's index once and lints on every core.
  require_serial: true

- id: galley-fix
  name: galley lint --fix
  description: Apply every safe fix, then report what is left.
  entry: galley lint --fix
  language: python
  files: \.(rst|md|ipynb)$
  require_serial: true
