version: "2"
run:
  build-tags: [e2e]
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, copyloopvar]
  settings:
    misspell:
      mode: restricted
  exclusions:
    presets: [std-error-handling]
