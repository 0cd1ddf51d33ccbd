version: "2"
run:
  build-tags: [kafka]
linters:
  default: standard
  enable: [errorlint, misspell, revive, unconvert, unparam]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
