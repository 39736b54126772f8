version: "2"

linters:
  default: standard
  enable:
    [copyloopvar, depguard, errorlint, forbidigo, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert,
     unparam, usestdlibvars]
  settings:
    lll: { line-length: 120, tab-width: 1 }
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard: { rules: "${base-path}/internal/coderules/rules.go", failOn: all }
    forbidigo:
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|Tick)', msg: "routing is pure: it has no clock" }
    # Data flows one way: cases -> plan -> trials -> journal -> report.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files:
            - "**/internal/datafile/*.go"
            - "**/costguard/*.go"
            - "**/routing/*.go"
            - "**/internal/text/*.go"
            - "**/internal/terms/*.go"
            - "**/internal/proc/*.go"
            - "**/internal/transcript/*.go"
            - "**/internal/secrets/*.go"
            - "!$test"
          allow: [trigger-probe/internal/skillname, trigger-probe/internal/syntax, trigger-probe/internal/transcript]
          deny:
            - { pkg: trigger-probe/, desc: this package imports none of ours but the rule for names, syntax and transcripts }
        # evalset -> importer -> datafile.
        eval-sets:
          list-mode: lax
          files: ["**/evalset/*.go", "**/internal/importer/*.go", "!$test"]
          allow:
            [trigger-probe/internal/importer, trigger-probe/internal/datafile, trigger-probe/internal/skillname,
             trigger-probe/internal/syntax, trigger-probe/internal/transcript]
          deny:
            - { pkg: trigger-probe/, desc: readers of eval sets know nothing of their users }
        pure:
          files: ["**/routing/*.go", "!$test"]
          deny:
            - { pkg: os, desc: "routing is pure: no process, file or clock" }
            - { pkg: io, desc: "routing is pure: no process, file or clock" }
            - { pkg: net, desc: "routing is pure: no process, file or clock" }
        readers:
          list-mode: lax
          files: ["**/internal/skill/*.go", "**/internal/diagnose/*.go", "**/internal/git/*.go", "!$test"]
          allow: [trigger-probe/internal/text, trigger-probe/internal/skill, trigger-probe/internal/syntax]
          deny:
            - { pkg: trigger-probe/, desc: readers of skill files and git know nothing of their users }
        probe:
          list-mode: lax
          files: ["**/probe/*.go", "!$test"]
          allow:
            [trigger-probe/routing, trigger-probe/internal/git, trigger-probe/internal/proc,
             trigger-probe/internal/skill, trigger-probe/internal/text]
          deny:
            - { pkg: trigger-probe/, desc: "probe makes trials, and knows nothing of eval sets, journals or reports" }
            - { pkg: github.com/tidwall/gjson, desc: only a driver reads a CLI's JSON }
        drivers:
          files: ["**/probe/*/*.go", "!$test"]
          deny:
            - { pkg: trigger-probe/evalset, desc: a driver knows nothing of eval sets }
            - { pkg: trigger-probe/internal/batch, desc: "batch builds on drivers, not the reverse" }
            - { pkg: trigger-probe/internal/journal, desc: a driver knows nothing of journals }
        neutral:
          files:
            - "!**/internal/clis/*.go"
            - "!**/internal/fake/*.go"
            - "!**/internal/demo/*.go"
            - "!**/probe/*/*.go"
            - "!$test"
          deny:
            - { pkg: trigger-probe/probe/, desc: only internal/clis knows which driver it is }
            - { pkg: trigger-probe/internal/hookrelay, desc: the relay is part of the driver for Claude Code }
        journal:
          list-mode: lax
          files: ["**/internal/journal/*.go"]
          allow: [trigger-probe/routing]
          deny:
            - { pkg: trigger-probe/, desc: the journal stores only what routing defines }
        render:
          files: ["**/internal/render/*.go", "!$test"]
          deny:
            - { pkg: trigger-probe/internal/batch, desc: rendering starts nothing }
            - { pkg: trigger-probe/internal/journal, desc: rendering reads no files }
        batch:
          files: ["**/internal/batch/*.go"]
          deny:
            - { pkg: trigger-probe/internal/render, desc: a batch prints nothing }
            - { pkg: trigger-probe/internal/audit, desc: "audit builds on batch, not the reverse" }
        lint-engine:
          list-mode: lax
          files: ["**/internal/lint/*.go", "!$test"]
          allow:
            [trigger-probe/internal/skill, trigger-probe/internal/git, trigger-probe/internal/text,
             trigger-probe/internal/skillname, trigger-probe/internal/judge$, trigger-probe/routing]
          deny:
            - { pkg: trigger-probe/, desc: the engine imports no rule pack }
        commands:
          files: ["!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/spf13/cobra, desc: only commands know of flags }
        offline:
          files:
            - "!$test"
            - "!**/internal/testkit/*.go"
            - "!**/internal/bench/*.go"
            - "!**/internal/fake/api/*.go"
            # These two talk to a CLI on loopback.
            - "!**/probe/server/*.go"
            - "!**/probe/opencode/*.go"
          deny:
            - { pkg: net/http, desc: only the CLI talks to the network }
        product:
          files:
            - "!$test"
            - "!**/internal/testkit/*.go"
            - "!**/internal/conformance/*.go"
            - "!**/internal/bench/*.go"
            - "!**/internal/fake/api/*.go"
          deny:
            - { pkg: trigger-probe/internal/fake/api, desc: the scripted API is for tests and the benchmark }
            - { pkg: trigger-probe/internal/testkit, desc: testkit is for tests }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: ^routing/ }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
