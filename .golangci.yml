version: "2"
run:
  build-tags: [e2e, faults]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, gocyclo, misspell, nolintlint, rowserrcheck, unconvert, unparam, wastedassign]
  settings:
    gocyclo:
      min-complexity: 30
    # Each folder of internal/ may import only those below it. Tests may import any.
    depguard:
      rules:
        product:
          files: ["!$test", "!**/internal/dev/**"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/dev, desc: only developers run that code}
        author:
          files: ["**/internal/author/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below author}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below author}
        serve:
          files: ["**/internal/serve/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below serve}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below serve}
        hosts:
          files: ["**/internal/hosts/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below hosts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below hosts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below hosts}
        core:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below core}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below core}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below core}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below core}
        facts:
          files: ["**/internal/facts/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below facts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below facts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below facts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below facts}
            - {pkg: github.com/skillgate-dev/skillgate/internal/core, desc: it is not below facts}
        store:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below store}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below store}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below store}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below store}
            - {pkg: github.com/skillgate-dev/skillgate/internal/core, desc: it is not below store}
            - {pkg: github.com/skillgate-dev/skillgate/internal/facts, desc: it is not below store}
        model:
          files: ["**/internal/model/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/core, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/facts, desc: it is not below model}
            - {pkg: github.com/skillgate-dev/skillgate/internal/store, desc: it is not below model}
        shell:
          files: ["**/internal/shell/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/core, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/facts, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/store, desc: it is not below shell}
            - {pkg: github.com/skillgate-dev/skillgate/internal/model, desc: it is not below shell}
        base:
          files: ["**/internal/base/**", "!$test"]
          deny:
            - {pkg: github.com/skillgate-dev/skillgate/internal/cli, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/author, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/serve, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/hosts, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/core, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/facts, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/store, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/model, desc: it is not below base}
            - {pkg: github.com/skillgate-dev/skillgate/internal/shell, desc: it is not below base}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
