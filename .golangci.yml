version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - makezero
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        languages:
          files: ["$all", "!**/internal/lang/{all,python,node,golang,ruby,rust}/**"]
          deny:
            - {pkg: mutbox/internal/lang/python, desc: &only-all "only internal/lang/all names a language"}
            - {pkg: mutbox/internal/lang/node, desc: *only-all}
            - {pkg: mutbox/internal/lang/golang, desc: *only-all}
            - {pkg: mutbox/internal/lang/ruby, desc: *only-all}
            - {pkg: mutbox/internal/lang/rust, desc: *only-all}
            - {pkg: mutbox/pyshim, desc: it belongs to internal/lang/python}
        back-ends:
          files: ["$all", "!**/sandbox/backends/**"]
          list-mode: lax
          allow: [mutbox/sandbox/internal/layout, mutbox/sandbox/internal/local, mutbox/sandbox/internal/supervisor, mutbox/sandbox/internal/wire]
          deny:
            - {pkg: mutbox/sandbox/internal, desc: only sandbox/backends names a back end}
        docker-client:
          files: ["$all", "!**/sandbox/internal/docker/**", "!**/internal/testkit/**", "!**/test/e2e/**"]
          deny:
            - {pkg: github.com/docker/docker, desc: &only-docker "only sandbox/internal/docker talks to an engine"}
            - {pkg: github.com/docker/cli, desc: *only-docker}
            - {pkg: github.com/docker/go-connections, desc: *only-docker}
        kubernetes-client:
          files: ["$all", "!**/sandbox/internal/kube/**", "!**/test/e2e/**"]
          deny:
            - {pkg: k8s.io, desc: only sandbox/internal/kube talks to a cluster}
        kubernetes-size:
          deny:
            - {pkg: k8s.io/client-go/kubernetes, desc: it would compile every API there is}
        model:
          files: ["**/internal/model/**"]
          list-mode: strict
          allow: [$gostd, mutbox/mutators, mutbox/sandbox, mutbox/reports]
        judge:
          files: ["**/internal/judge/**", "!$test"]
          list-mode: strict
          # Nothing here touches a process, a file or a clock.
          allow: [cmp$, crypto/sha256$, fmt$, iter$, maps$, math$, math/big$, regexp$, slices$, sort$, strings$, unicode$, mutbox/internal/model, mutbox/internal/fault]
        below-the-commands:
          files: ["**/internal/{lang,project,engine,judge,model,changes,typecheck,cache,gate,store,standing}/**", "**/{sandbox,mutators,reports,images,pyshim}/**"]
          deny:
            - {pkg: mutbox/internal/config, desc: take the few values that you need}
            - {pkg: mutbox/internal/job, desc: a job calls these packages}
            - {pkg: mutbox/internal/cli, desc: the commands call these packages}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
