version: "2"
run:
  build-tags: [e2e, faults]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, gocyclo, misspell, nolintlint, rowserrcheck, unconvert, unparam, wastedassign]
  settings:
    gocyclo:
      min-complexity: 30
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
