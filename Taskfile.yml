version: "3"

vars:
  MUTBOX: "{{.ROOT_DIR}}/.tools/bin/mutbox"
  TEST_PYTHON: "{{.ROOT_DIR}}/.tools/venv/bin/python"
  CASES: '"{{.TEST_PYTHON}}" scripts/cases.py --mutbox "{{.MUTBOX}}"'
  BENCH: 'go run ./tools/bench -dir .tools/bench -mutbox "{{.MUTBOX}}" -python "{{.TEST_PYTHON}}"'
  CLUSTER: '{{env "TESTKIT_CLUSTER" | default "/tmp/mutbox-test-cluster"}}'
  # The JavaScript cases that CI runs. The rest would take it too long; the oracle task runs them all.
  QUICK_JAVASCRIPT: "{before-all,es-modules,floors-in,globals-in,jasmine,left-under,lints-inside,lints-under-tsc,module-constants,no-semicolons,npm,own-global,runaway,typescript}"

run: when_changed

tasks:
  default:
    silent: true
    cmd: .tools/bin/task --list

  build:
    desc: Build .tools/bin/mutbox
    cmd: go build -o "{{.MUTBOX}}" .

  example:
    desc: Mutation-test the example project; flags for mutbox go after --
    deps: [build, venv]
    dir: testdata/example
    env:
      # Containers borrow the host's Python, which only works if the host runs Linux too.
      MUTBOX_SANDBOX: '{{if eq OS "linux"}}auto{{else}}process{{end}}'
    cmd: |
      # The example is harmless, so it may run where nothing can confine it.
      case $("{{.MUTBOX}}" doctor --python "{{.TEST_PYTHON}}" 2>&1) in *"cannot confine"*) export MUTBOX_SANDBOX=process ;; esac
      "{{.MUTBOX}}" run --python "{{.TEST_PYTHON}}" {{.CLI_ARGS}}

  test:
    desc: Run all tests; those that need Docker use the engine that DOCKER_HOST names
    deps: [setup]
    cmds:
      - task: python-tests
      # The slowest package starts first. Its tests often wait for the engine, so one more runs than there are cores.
      - go test -timeout 25m -parallel {{add numCPU 1}} ./test/e2e ./...
      - task: '{{if or (env "DOCKER_HOST") (eq (env "CI") "true")}}cases{{else}}no-engine{{end}}'

  python-tests:
    internal: true
    deps: [venv]
    cmd: '"{{.TEST_PYTHON}}" -m pytest -q -rs'

  ci:
    desc: Run lint and test, with the linters beside the Python tests
    deps: [lint, python-tests]
    cmds:
      - task: test

  warm-up:
    desc: Do the installing and compiling that needs only Go and Python
    deps: [build, venv, linters]
    cmd: go list -export -test ./... >/dev/null

  cases:
    desc: Check the known verdicts of the sample projects, in Docker
    deps: [build, venv]
    preconditions: &engine
      - sh: test -n "$DOCKER_HOST"
        msg: set DOCKER_HOST to an engine that tests may use
    cmds:
      - task: cases-side-by-side

  # The JavaScript cases spend much of their time waiting for npm, so they run apart from the other languages.
  cases-side-by-side:
    internal: true
    deps:
      - {task: some-cases, vars: {ARGS: "testdata/cases/python/*.txtar"}}
      - {task: some-cases, vars: {ARGS: "--expected-only testdata/cases/{go,ruby,rust}/*.txtar"}}
      - {task: some-cases, vars: {ARGS: "--expected-only testdata/cases/javascript/{{.QUICK_JAVASCRIPT}}*.txtar"}}

  some-cases:
    internal: true
    cmd: "{{.CASES}} --sandbox docker {{.ARGS}}"

  cluster:
    desc: Test the Kubernetes back end on a private cluster, as root on Debian
    cmd: {task: on-a-cluster, vars: {TASK: cluster-side-by-side}}

  cluster-faults:
    desc: Delete pods, cut connections and kill mutbox on a private cluster, and run the containment tests there
    cmd: {task: on-a-cluster, vars: {TASK: cluster-command, COMMAND: go test ./test/e2e -count 1 -timeout 1h -parallel 4 -run TestClusterFaults -cluster-faults}}

  on-a-cluster:
    internal: true
    deps: [build, venv]
    cmds:
      - defer: test -n "$TESTKIT_CLUSTER" || scripts/cluster stop "{{.CLUSTER}}"
      - test -n "$TESTKIT_CLUSTER" || scripts/cluster start "{{.CLUSTER}}"
      - {task: "{{.TASK}}", vars: {COMMAND: "{{.COMMAND}}"}}

  # These spend most of their time waiting for pods.
  cluster-side-by-side:
    internal: true
    deps:
      - {task: cluster-command, vars: {COMMAND: "go test ./sandbox/backends -count 1 -run '^TestA/kubernetes'"}}
      - {task: cluster-command, vars: {COMMAND: "go test ./sandbox/backends -count 1 -run '^Test[B-O]/kubernetes'"}}
      - {task: cluster-command, vars: {COMMAND: "go test ./sandbox/backends -count 1 -run '^Test[^A-O]/kubernetes'"}}
      - {task: cluster-command, vars: {COMMAND: "go test ./test/e2e -count 1 -parallel 3 -run 'TestCluster$'"}}
      - task: cluster-command
        vars:
          COMMAND: >-
            MUTBOX_KUBECONFIG="{{.CLUSTER}}/kubeconfig" MUTBOX_IMAGE=mutbox.test/python:1 MUTBOX_NETWORK=cluster MUTBOX_POD_TEMPLATE="{{.ROOT_DIR}}/tools/cluster/small-pods.yaml"
            {{.CASES}} --sandbox kubernetes --workers 2 --expected-only testdata/cases/python/{constants-and-defaults,left-by-an-earlier-test,process-exits}.txtar

  cluster-command:
    internal: true
    cmd: TESTKIT_CLUSTER="{{.CLUSTER}}" {{.COMMAND}}

  builtin:
    desc: Check the known verdicts of the sample projects in the built-in sandbox, in namespaces and under Landlock
    deps: [build, setup]
    vars:
      CHECK: "{{.CASES}} --sandbox builtin --expected-only testdata/cases/*/*.txtar"
    cmds:
      - "{{.CHECK}}"
      - '"{{.TEST_PYTHON}}" scripts/deny.py namespaces {{.CHECK}}'

  oracle:
    desc: Check every verdict on the sample projects by the slow method, in each sandbox, with 1 and 4 workers
    deps: [build, venv]
    preconditions: *engine
    cmds:
      - "{{.CASES}} --oracle --sandbox docker --sandbox builtin --sandbox process --workers 1 --workers 4 testdata/cases/*/*.txtar"
      - go test ./test/e2e -count 1 -timeout 1h -run TestFlakyTests -chance-runs 20

  edits:
    desc: Make 28 seeded edits in each of eight projects, and compare each cached run with a fresh one; SEED=N picks another order
    deps: [venv]
    preconditions: *engine
    cmds:
      - go test ./test/e2e -count 1 -timeout 2h -v -run TestACachedRun -cache-edits 28 -cache-seed {{.SEED | default 1}}

  newest:
    desc: Check the sample projects on the newest Node.js, Go, pytest and npm packages; flags for cases.py go after --
    deps: [build]
    preconditions: *engine
    cmd: scripts/newest --mutbox "{{.MUTBOX}}" --sandbox docker --expected-only {{.CLI_ARGS}} {{.CASE_FILES | default "testdata/cases/*/*.txtar"}}

  shipping:
    desc: Test built environments, other engines, the image and the packages, as root on Debian; flags for go test go after --
    deps: [setup]
    preconditions: *engine
    cmds:
      - scripts/install-engine podman
      - scripts/base-image mutbox-test/python amd64 python3-venv,python3-pytest,ca-certificates
      - scripts/base-image mutbox-test/python-arm64 arm64 python3,dash,coreutils,util-linux
      - scripts/base-image mutbox-test/all amd64 python3-venv,python3-dev,python3-pip,gcc,libc6-dev,make,git,ca-certificates,nodejs,npm,golang-go,ruby,ruby-dev,bundler,cargo-web
      - go test ./test/e2e -count 1 -parallel 1 -timeout 2h -run TestShipping -shipping {{.CLI_ARGS}}

  suggestions:
    desc: Check suggested tests and reruns under jest, vitest and mocha, which it installs
    cmd: go test ./test/e2e -count 1 -run TestFrameworks -frameworks

  rails:
    desc: Check the known verdicts of a Rails application, on Debian; its gems are unpacked into .tools/rails
    deps: [build, venv]
    cmd: env $(scripts/rails-gems .tools/rails) {{.CASES}} --sandbox builtin --expected-only testdata/cases/rails/*.txtar

  pi:
    desc: Test the extension for the Pi coding agent against the real Pi, which it installs into .tools/pi
    deps: [build, node-modules]
    cmd: scripts/test-pi "{{.MUTBOX}}" {{.CLI_ARGS}}

  fuzz:
    desc: Fuzz each parser for FUZZTIME (10s); more flags for go test go after --
    vars:
      TARGETS:
        sh: git grep --untracked -oE '^func Fuzz[A-Za-z]+' -- '*_test.go' | sed 's/:func /:/'
    cmds:
      - for: {var: TARGETS}
        cmd: >-
          go test "./{{dir .ITEM}}" -run '^$' -fuzz '^{{splitList ":" .ITEM | last}}$'
          -fuzztime {{.FUZZTIME | default "10s"}} -fuzzminimizetime 1s {{.CLI_ARGS}}

  syntax:
    desc: Measure how much real code in each language can be read, on Debian 12
    cmds:
      - scripts/corpus .tools/corpus
      - go test ./mutators -count 1 -timeout 1h -v -run TestRealCodeIsRead -corpus "{{.ROOT_DIR}}/.tools/corpus"

  bench:
    desc: Measure mutbox beside other mutation testers, on an idle Linux machine; flags go after --
    deps: [build, venv]
    preconditions: *engine
    cmd: "{{.BENCH}} -chart docs/performance.svg {{.CLI_ARGS}}"

  bench-quick:
    desc: Measure one round of mutbox in Docker and mutmut on the Python projects; add -- -earlier REF to run that version too
    deps: [build, venv]
    preconditions: *engine
    cmd: "{{.BENCH}} -parts projects -runs 1 -peers mutmut -process= -one-worker= {{.CLI_ARGS}}"

  bench-oracle:
    desc: Check the verdicts of the last benchmark by the slow method; flags go after --
    deps: [venv]
    cmd: "{{.BENCH}} -parts oracle {{.CLI_ARGS}}"

  trial:
    desc: Try mutbox with no config on real projects, and check a sample of its verdicts; names, folders and flags go after --
    deps: [build, venv]
    cmds:
      - cmp -s scripts/requirements-trial.txt .tools/uv/requirements.txt || scripts/make-venv .tools/uv scripts/requirements-trial.txt
      - PATH="{{.ROOT_DIR}}/.tools/uv/bin:$PATH" "{{.TEST_PYTHON}}" scripts/trial.py --mutbox "{{.MUTBOX}}" {{.CLI_ARGS}}

  planted:
    desc: Plant kills among the survivors of PROJECT's last run, and check that no group hides one; flags for go test go after --
    requires: {vars: [PROJECT, PYTHON]}
    cmd: go test ./internal/job -count 1 -timeout 3h -v -run TestGroupsHideNoPlantedKill -plant-in "{{.PROJECT}}" -plant-python "{{.PYTHON}}" {{.CLI_ARGS}}

  release:
    desc: Make the archives and wheels for Linux and macOS in dist/; flags go after --
    cmds:
      - cmp -s scripts/requirements-release.txt .tools/release/requirements.txt || scripts/make-venv .tools/release scripts/requirements-release.txt
      - .tools/release/bin/python scripts/release.py {{.CLI_ARGS}}

  lint:
    desc: Run the linters and type checkers for Go, Python, JavaScript, Ruby, shell and workflows
    deps: [setup, linters]
    cmds:
      - .tools/bin/golangci-lint run
      - .tools/bin/ruff check
      - .tools/bin/ruff format --check
      - .tools/bin/mypy --config-file tools/lint/mypy.toml --python-executable "{{.TEST_PYTHON}}"
      - npm run --silent lint
      - npm run --silent typecheck
      - rubocop --config tools/lint/rubocop.yml internal
      - .tools/bin/actionlint
      - shellcheck $(git ls-files '*.sh') .ci/run $(grep -l "^#!.*bash" scripts/* 2>/dev/null)

  format:
    desc: Format the Go and Python code
    deps: [linters]
    cmds:
      - .tools/bin/golangci-lint fmt
      - .tools/bin/ruff format

  setup:
    desc: Install what the tests need into .tools/ and node_modules/
    deps: [venv, node-modules]

  venv:
    internal: true
    status:
      - cmp -s scripts/requirements-test.txt .tools/venv/requirements.txt
    cmds:
      - scripts/make-venv .tools/venv scripts/requirements-test.txt
      # pytest compiles its plugins on first use, and cannot keep the result in a read-only sandbox.
      - PYTHONDONTWRITEBYTECODE= "{{.TEST_PYTHON}}" -m pytest --help >/dev/null
      - chmod -R a+rX .tools/venv

  node-modules:
    internal: true
    status:
      - "! command -v npm || cmp -s package-lock.json node_modules/.installed-lock.json"
    cmds:
      - npm ci --no-audit --no-fund
      - cp package-lock.json node_modules/.installed-lock.json

  linters:
    internal: true
    silent: true
    cmds:
      - scripts/install-tool golangci-lint
      - scripts/install-tool actionlint
      - cmp -s scripts/requirements-lint.txt .tools/lint/requirements.txt || scripts/make-venv .tools/lint scripts/requirements-lint.txt
      - ln -sf ../lint/bin/ruff ../lint/bin/mypy .tools/bin/

  no-engine:
    internal: true
    silent: true
    cmd: echo "DOCKER_HOST is not set, so the tests that need Docker were skipped" >&2
