package config

import (
	"time"

	"mutbox/images"
	"mutbox/mutators"
	"mutbox/reports"
	"mutbox/sandbox/backends"
)

// What a project's own file may ask for without being trusted, and what applies when nothing is asked.
const (
	defaultMemory          = "2g"
	defaultDisk            = "1g"
	defaultPids            = "512"
	defaultBaselineTimeout = "30m"
)

// Bounds that catch a slip of the finger, such as a size without its unit.
const (
	minMemory, maxMemory = 32 << 20, 16 << 40
	minDisk, maxDisk     = 1 << 20, 16 << 40
	minPids, maxPids     = 16, 1 << 22
	maxWorkers           = 1024
	maxFlakyRuns         = 1000
	maxMultiplier        = 10_000
	maxRounds            = 1_000_000_000
	maxMutations         = 1000
)

var (
	flagOnly = []Source{FromFile, FromVariable}
	noKey    = []Source{FromFile}
)

// Options declares every option once. Flags, variables, keys, the help, shell
// completion, the trust rules, the cache's keys and docs/configuration.md all derive from it.
// An option without a setter is one that Load reads before the file.
var Options = []Option{
	{Name: "C", Group: Where, effect: changesNothing, Value: "DIR", Not: flagOnly,
		Help: "take DIR as the project, and work as if started there"},

	{Name: "config", Aliases: []string{"c"}, Group: Trust, effect: changesNothing, Value: "FILE", Not: noKey,
		Help: "read FILE in place of mutbox.toml or pyproject.toml"},
	{Name: "trust-config", Group: Trust, effect: changesNothing, Kind: Switch, Not: noKey,
		Help: "let the project's file open the sandbox, raise limits and name a tool"},
	{Name: "untrusted", Group: Trust, effect: changesVerdicts, Kind: Switch, Not: noKey,
		Help:  "ignore the project's file; require Docker and every limit, and borrow no toolchain",
		field: field{get: func(c *Config) any { return c.Untrusted }}},

	{Name: "paths", Aliases: []string{"dirs", "paths-to-mutate"}, Group: Scope, effect: choosesMutants, Kind: List, Value: "PATH",
		Help:  "mutate only these files and folders",
		field: add(func(c *Config) *[]string { return &c.Paths }, (*loader).projectPath)},
	{Name: "mutate", Aliases: []string{"m"}, Group: Scope, effect: choosesMutants, Kind: List, Value: "GLOB",
		Help:  "mutate only the files that match",
		field: add(func(c *Config) *[]string { return &c.Mutate }, plain(parseGlob))},
	{Name: "ignore", Group: Scope, effect: choosesMutants, Kind: List, Value: "GLOB",
		Help:  "do not mutate the files that match",
		field: add(func(c *Config) *[]string { return &c.Ignore }, plain(parseGlob))},
	{Name: "extensions", Group: Scope, effect: choosesMutants, Kind: List, Value: "EXT",
		Help:  "mutate only the files with these extensions",
		field: add(func(c *Config) *[]string { return &c.Extensions }, plain(parseExtension))},
	{Name: "lang", Group: Scope, effect: choosesMutants, Kind: List, Value: "NAME", Choices: languageNames(),
		Help:  "mutate only the files in these languages",
		field: add(func(c *Config) *[]mutators.Language { return &c.Languages }, plain(parseLanguage))},
	{Name: "mutant", Group: Scope, effect: choosesMutants, Kind: List, Value: "ID", Not: []Source{FromVariable},
		Help:  "only these mutants; a unique prefix is enough",
		field: add(func(c *Config) *[]string { return &c.Mutants }, plain(ParseID))},
	{Name: "operators", Group: Scope, effect: choosesMutants, Kind: List, Value: "NAME", Choices: operatorNames(),
		Help:  "use only these operators: names, globs or all",
		field: add(func(c *Config) *[]string { return &c.Operators }, plain(parseOperator))},
	{Name: "skip-operators", Group: Scope, effect: choosesMutants, Kind: List, Value: "NAME", Choices: operatorNames(),
		Help:  "leave these operators out",
		field: add(func(c *Config) *[]string { return &c.SkipOperators }, plain(parseOperator))},
	{Name: "noise", Group: Scope, effect: choosesMutants, Kind: List, Value: "KIND", Choices: mutators.NoiseNames(),
		Help:  "also test these kinds of noise, such as wording, or all",
		field: add(func(c *Config) *[]string { return &c.Noise }, plain(parseNoise))},
	{Name: "well-typed", Group: Scope, effect: choosesMutants, Kind: Switch,
		Help:  "in TypeScript, leave out what tsc would reject even if the tests check no types",
		field: put(func(c *Config) *bool { return &c.WellTyped }, plain(ParseSwitch))},
	{Name: "no-pragmas", Group: Scope, effect: choosesMutants, Kind: Switch,
		Help:  "mutate even what a comment says to skip",
		field: put(func(c *Config) *bool { return &c.NoPragmas }, plain(ParseSwitch))},
	{Name: "function", Group: Scope, effect: choosesMutants, Kind: List, Value: "GLOB",
		Help:  "mutate only in the functions, methods or classes that match",
		field: add(func(c *Config) *[]string { return &c.Choice.Functions }, plain(ParseNameGlob))},
	{Name: "skip-lines", Group: Scope, effect: choosesMutants, Kind: Repeated, Value: "REGEX",
		Help:  "leave out the mutants that start on a matching line; may be repeated",
		field: add(func(c *Config) *[]string { return &c.Choice.SkipLines }, plain(parseRegex))},
	{Name: "diff", Group: Scope, effect: choosesMutants, Value: "REF",
		Help:  "only the functions changed since HEAD left REF, uncommitted ones too",
		field: put(func(c *Config) *string { return &c.Choice.Diff }, verbatim)},
	{Name: "diff-lines", Group: Scope, effect: choosesMutants, Kind: Switch,
		Help:  "with --diff, only the changed lines",
		field: put(func(c *Config) *bool { return &c.Choice.DiffLines }, plain(ParseSwitch))},
	{Name: "diff-code", Group: Scope, effect: choosesMutants, Kind: Switch,
		Help:  "with --diff, only the changed code, and not what changed tests detected",
		field: put(func(c *Config) *bool { return &c.Choice.DiffCode }, plain(ParseSwitch))},
	{Name: "sample", Group: Scope, effect: choosesMutants, Value: "0.1|100",
		Help:  "a share or a count of the mutants, drawn from each operator alike",
		field: field{(*loader).sample, func(c *Config) any { return []any{c.Choice.SampleShare, c.Choice.SampleCount} }}},
	{Name: "sample-seed", Group: Scope, effect: choosesMutants, Value: "N", Default: "0",
		Help:  "draw another sample",
		field: put(func(c *Config) *int { return &c.Choice.SampleSeed }, plain(count(0, maxSeed)))},
	{Name: "shard", Group: Scope, effect: choosesMutants, Value: "I/N",
		Help:  "only the Ith of N like parts; mutbox merge joins their reports",
		field: field{(*loader).shard, func(c *Config) any { return []int{c.Choice.Shard, c.Choice.Shards} }}},

	{Name: "cwd", Group: Snapshot, effect: changesVerdicts, Value: "DIR",
		Help:  "mutate and test only the package in DIR; the copy holds the whole project",
		field: put(func(c *Config) *string { return &c.Cwd }, (*loader).packageFolder)},
	{Name: "files", Aliases: []string{"f"}, Group: Snapshot, effect: changesVerdicts, Kind: List, Value: "GLOB",
		Help:  "what the sandbox's copy holds; a leading ! excludes",
		field: add(func(c *Config) *[]string { return &c.Files }, plain(parseGlob))},

	{Name: "python", Group: Tests, effect: changesEnvironment, Value: "PATH", Guard: outsideInterpreter,
		Help:  "the interpreter that runs the tests",
		field: put(func(c *Config) *string { return &c.Python }, (*loader).interpreter)},
	{Name: "tests-dir", Group: Tests, effect: changesVerdicts, Kind: List, Value: "PATH",
		Help:  "where the tests are, if Python's test runner does not find them",
		field: add(func(c *Config) *[]string { return &c.TestsDirs }, (*loader).projectPath)},
	{Name: "pytest-args", Group: Tests, effect: changesVerdicts, Kind: Words, Value: "ARGS",
		Help:  "more arguments for pytest, quoted as in a shell",
		field: add(func(c *Config) *[]string { return &c.PytestArgs }, verbatim)},
	{Name: "command", Group: Tests, effect: changesVerdicts, Kind: Words, Value: "COMMAND", Not: []Source{FromFlag},
		Help:  "the test command, when none follows --",
		field: add(func(c *Config) *[]string { return &c.Command }, verbatim)},
	{Name: "build", Group: Tests, effect: changesVerdicts, Value: "COMMAND",
		Help:  "a shell command to run before the tests; a mutant that fails it is a CompileError",
		field: put(func(c *Config) *string { return &c.Build }, plain(parseShellCommand))},
	{Name: "flaky-runs", Group: Tests, effect: changesVerdicts, Value: "N", Default: "2",
		Help:  "how often a kill is repeated to expose a flaky test",
		field: put(func(c *Config) *int { return &c.FlakyRuns }, plain(count(0, maxFlakyRuns)))},
	{Name: "timeout-multiplier", Group: Tests, effect: changesVerdicts, Value: "N", Default: "10", Guard: above("100", parseMultiplier),
		Help:  "a test may take this many times its usual time",
		field: put(func(c *Config) *float64 { return &c.TimeoutMultiplier }, plain(parseMultiplier))},
	{Name: "timeout", Group: Tests, effect: changesVerdicts, Value: "TIME", Guard: above(defaultBaselineTimeout, parseDuration),
		Help:  "a fixed time for each run of tests, in place of the multiplier",
		field: put(func(c *Config) *time.Duration { return &c.Timeout }, plain(parseDuration))},
	{Name: "baseline-timeout", Group: Tests, effect: changesVerdicts, Value: "TIME", Default: defaultBaselineTimeout,
		Help: "the time that the tests may take with no mutant", Guard: above(defaultBaselineTimeout, parseDuration),
		field: put(func(c *Config) *time.Duration { return &c.BaselineTimeout }, plain(parseDuration))},

	{Name: "isolate", Group: Verdicts, effect: changesVerdicts, Kind: Switch,
		Help:  "give every mutant the whole suite in a container of its own",
		field: put(func(c *Config) *bool { return &c.Isolate }, plain(ParseSwitch))},
	{Name: "verify-survivors", Group: Verdicts, effect: changesVerdicts, Kind: Switch,
		Help:  "run each undetected mutant again in a container of its own",
		field: put(func(c *Config) *bool { return &c.VerifySurvivors }, plain(ParseSwitch))},
	{Name: "covered-only", Group: Verdicts, effect: changesVerdicts, Kind: Switch,
		Help:  "leave out the mutants that no test reaches",
		field: put(func(c *Config) *bool { return &c.CoveredOnly }, plain(ParseSwitch))},
	{Name: "no-stats", Group: Verdicts, effect: changesVerdicts, Kind: Switch,
		Help:  "run all tests for each mutant, not only those that reach it",
		field: put(func(c *Config) *bool { return &c.NoStats }, plain(ParseSwitch))},
	{Name: "type-checker", Group: Verdicts, effect: changesVerdicts, Value: "NAME",
		Help:  "mypy, pyright, ty, tsc or a shell command; a mutant that it rejects is a CompileError",
		field: put(func(c *Config) *string { return &c.TypeChecker }, plain(parseShellCommand))},
	{Name: "no-cache", Group: Verdicts, effect: changesNothing, Kind: Switch,
		Help:  "reuse no verdict, not even of an interrupted run, and store none",
		field: put(func(c *Config) *bool { return &c.NoCache }, plain(ParseSwitch))},

	{Name: "cache-dir", Group: Caching, effect: changesNothing, Value: "DIR", Guard: outsidePath,
		Help:  "where verdicts are kept, in place of .mutbox/cache",
		field: put(func(c *Config) *string { return &c.Cache.Dir }, (*loader).anyPath)},
	{Name: "cache-pre-sync", Group: Caching, effect: changesNothing, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help:  "a shell command that fetches $MUTBOX_CACHE_DIR before a run",
		field: put(func(c *Config) *string { return &c.Cache.PreSync }, plain(parseShellCommand))},
	{Name: "cache-post-sync", Group: Caching, effect: changesNothing, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help:  "a shell command that stores it afterwards",
		field: put(func(c *Config) *string { return &c.Cache.PostSync }, plain(parseShellCommand))},

	{Name: "fail-under", Group: Gating, effect: changesNothing, Value: "N",
		Help:  "exit with 1 if the score is below N percent",
		field: put(func(c *Config) **float64 { return &c.Gate.FailUnder }, plain(parsePercent))},
	{Name: "fail-on-undetected", Group: Gating, effect: changesNothing, Kind: Switch,
		Help:  "exit with 1 if any mutant is undetected",
		field: put(func(c *Config) *bool { return &c.Gate.FailOnUndetected }, plain(ParseSwitch))},
	{Name: "accepted", Group: Gating, effect: changesNothing, Value: "FILE", Guard: outsidePath,
		Help:  "exit with 1 if an undetected mutant is not in this list",
		field: put(func(c *Config) *string { return &c.Gate.Accepted }, (*loader).anyPath)},

	{Name: "workers", Aliases: []string{"parallel"}, Group: Run, effect: changesNothing, Value: "N", Default: "auto", Guard: manyWorkers,
		Help:  "mutants tested at once; auto fits the engine's CPUs and memory",
		field: put(func(c *Config) *int { return &c.Workers }, plain(parseWorkers))},
	{Name: "max-time", Group: Run, effect: changesNothing, Value: "TIME",
		Help:  "stop after this long; the rest of a run stays Pending",
		field: put(func(c *Config) *time.Duration { return &c.MaxTime }, plain(parseDuration))},

	{Name: "rounds", Group: Soaking, effect: changesNothing, Value: "N", Default: "10",
		Help:  "how many rounds to run",
		field: put(func(c *Config) *int { return &c.Rounds.Count }, plain(count(1, maxRounds)))},
	{Name: "forever", Group: Soaking, effect: changesNothing, Kind: Switch,
		Help:  "run rounds until Ctrl-C or --max-time",
		field: put(func(c *Config) *bool { return &c.Rounds.Forever }, plain(ParseSwitch))},
	{Name: "mutations", Group: Soaking, effect: changesNothing, Value: "N",
		Help:  "give each round N mutants",
		field: put(func(c *Config) *int { return &c.Rounds.Least }, plain(count(1, maxMutations)))},
	{Name: "mru", Aliases: []string{"mutations-random-upto"}, Group: Soaking, effect: changesNothing, Value: "N", Default: "5",
		Help:  "give each round from 1 to N mutants",
		field: put(func(c *Config) *int { return &c.Rounds.Most }, plain(count(1, maxMutations)))},
	{Name: "seed", Group: Soaking, effect: changesNothing, Value: "N",
		Help:  "draw the same rounds as an earlier run that had this seed",
		field: put(func(c *Config) *int { return &c.Rounds.Seed }, plain(count(0, maxSeed)))},

	{Name: "sandbox", Group: Sandbox, effect: changesEnvironment, Value: "KIND", Default: backends.Auto, Choices: backends.Choices(),
		Help: sandboxHelp(), Guard: weakSandbox,
		field: put(func(c *Config) *string { return &c.Sandbox }, verbatim)},
	{Name: "env", Group: Sandbox, effect: changesEnvironment, Value: "KIND", Default: "auto", Choices: []string{"auto", "host", "build"},
		Help:  "host borrows this machine's toolchain; build installs the dependencies in an image",
		field: put(func(c *Config) *string { return &c.Env }, verbatim)},
	{Name: "image", Group: Sandbox, effect: changesEnvironment, Value: "REF", Guard: always("chooses an image"),
		Help:  "run in this image, which holds the toolchain and dependencies",
		field: put(func(c *Config) *string { return &c.Image }, plain(parseImage))},
	{Name: "base-image", Group: Sandbox, effect: changesEnvironment, Value: "REF", Guard: always("chooses an image"),
		Help:  "build the environment on this image",
		field: put(func(c *Config) *string { return &c.BaseImage }, plain(parseImage))},
	{Name: "yes", Group: Sandbox, effect: changesNothing, Kind: Switch, Not: noKey,
		Help:  "pull and install what the environment needs without asking",
		field: put(func(c *Config) *bool { return &c.Yes }, plain(ParseSwitch))},
	{Name: "install-env", Group: Sandbox, effect: changesEnvironment, Kind: List, Value: "NAME[=VALUE]", Guard: always("opens the installation"),
		Help:  "give the installation a variable, such as an index or a proxy",
		field: field{set: (*loader).installVariable}},
	{Name: "install-file", Group: Sandbox, effect: changesEnvironment, Kind: List, Value: "SRC[:DST]", Guard: always("opens the installation"),
		Help:  "put a file such as ~/.npmrc in the installation's home folder",
		field: field{set: (*loader).installFile}},
	{Name: "install-ca", Group: Sandbox, effect: changesEnvironment, Value: "FILE", Guard: always("opens the installation"),
		Help:  "certificates, as PEM, that the installation also trusts",
		field: put(func(c *Config) *[]byte { return &c.Install.Certificates }, (*loader).readOwnFile)},
	{Name: "install-network", Group: Sandbox, effect: changesEnvironment, Value: "NAME", Guard: anyNetwork,
		Help:  "the installation's network, in place of the engine's default",
		field: put(func(c *Config) *string { return &c.Install.Network }, plain(parseDockerName))},
	{Name: "copy-git", Group: Sandbox, effect: changesVerdicts, Kind: Switch, Guard: always("opens the sandbox"),
		Help:  "give the tests the git history, without its config or hooks",
		field: put(func(c *Config) *bool { return &c.CopyGit }, plain(ParseSwitch))},
	{Name: "memory", Group: Sandbox, effect: changesVerdicts, Value: "SIZE", Default: defaultMemory, Guard: above(defaultMemory, parseMemory),
		Help:  "memory for each worker",
		field: put(func(c *Config) *int64 { return &c.Memory }, plain(parseMemory))},
	{Name: "disk", Group: Sandbox, effect: changesVerdicts, Value: "SIZE", Default: defaultDisk, Guard: above(defaultDisk, parseDisk),
		Help:  "what each worker may write",
		field: put(func(c *Config) *int64 { return &c.Disk }, plain(parseDisk))},
	{Name: "pids", Group: Sandbox, effect: changesVerdicts, Value: "N", Default: defaultPids, Guard: above(defaultPids, parsePids),
		Help:  "processes and threads for each worker",
		field: put(func(c *Config) *int { return &c.Pids }, plain(parsePids))},
	{Name: "network", Group: Sandbox, effect: changesVerdicts, Value: "NAME", Default: "none", Guard: anyNetwork,
		Help:  "none, host, or a Docker network; on Kubernetes, none or cluster",
		field: put(func(c *Config) *string { return &c.Network }, plain(parseDockerName))},
	{Name: "mount", Group: Sandbox, effect: changesEnvironment, Kind: List, Value: "SRC[:DST][:rw]", Guard: always("opens the sandbox"),
		Help:  "show a path to the tests, read-only unless :rw",
		field: add(func(c *Config) *[]images.Mount { return &c.Mounts }, (*loader).mount)},
	{Name: "pass-env", Group: Sandbox, effect: changesVerdicts, Kind: List, Value: "NAME[=VALUE]", Guard: always("opens the sandbox"),
		Help:  "give the tests a variable",
		field: field{(*loader).passVariable, func(c *Config) any { return c.PassEnv }}},
	{Name: "runtime", Group: Sandbox, effect: changesVerdicts, Value: "NAME", Guard: always("chooses the container runtime"),
		Help:  "the container runtime, such as runsc, or a runtime class",
		field: put(func(c *Config) *string { return &c.Runtime }, plain(parseDockerName))},
	{Name: "kubeconfig", Group: Sandbox, effect: changesEnvironment, Value: "FILE", Not: noKey,
		Help:  "Kubernetes: read FILE in place of $KUBECONFIG or ~/.kube/config",
		field: put(func(c *Config) *string { return &c.Cluster.Kubeconfig }, (*loader).anyPath)},
	{Name: "kube-context", Group: Sandbox, effect: changesEnvironment, Value: "NAME", Guard: always("chooses a cluster"),
		Help:  "Kubernetes: use this context, not the current one",
		field: put(func(c *Config) *string { return &c.Cluster.Context }, verbatim)},
	{Name: "namespace", Group: Sandbox, effect: changesEnvironment, Value: "NAME", Guard: always("chooses a cluster"),
		Help:  "Kubernetes: make the pods here, not in the context's namespace",
		field: put(func(c *Config) *string { return &c.Cluster.Namespace }, verbatim)},
	{Name: "pod-template", Group: Sandbox, effect: changesEnvironment, Value: "FILE", Guard: always("changes the pods"),
		Help:  "Kubernetes: YAML with node selectors, tolerations, pull secrets or CPUs for each pod",
		field: put(func(c *Config) *[]byte { return &c.Cluster.PodTemplate }, (*loader).readOwnFile)},
	{Name: "pod-timeout", Group: Sandbox, effect: changesNothing, Value: "TIME", Default: "10m", Guard: above(defaultBaselineTimeout, parseDuration),
		Help:  "Kubernetes: the time that a pod may take to start",
		field: put(func(c *Config) *time.Duration { return &c.Cluster.PodTimeout }, plain(parseDuration))},
	{Name: "loader-image", Group: Sandbox, effect: changesNothing, Value: "REF", Guard: always("chooses an image"),
		Help:  "Kubernetes: an image with a shell, such as busybox, for when --image has none",
		field: put(func(c *Config) *string { return &c.Cluster.LoaderImage }, plain(parseImage))},

	{Name: "report", Group: Reporting, effect: changesNothing, Kind: List, Value: "FORMAT[=FILE]", Choices: reports.Formats(),
		Help: "write a report: " + oneOf(reports.Formats()) + "; packed if FILE ends in .zst", Guard: strayReport,
		field: add(func(c *Config) *[]Output { return &c.Reports }, (*loader).report)},
	{Name: "output", Aliases: []string{"o"}, Group: Reporting, effect: changesNothing, Value: "FILE", Guard: strayOutput,
		Help:  "where the one report goes; - is standard output",
		field: field{set: (*loader).setOutput}},

	{Name: "jsonl", Group: Streaming, effect: changesNothing, Kind: Switch,
		Help:  "print each result as a line of JSON; the summary goes to standard error",
		field: put(func(c *Config) *bool { return &c.Stream.JSONL }, plain(ParseSwitch))},
	{Name: "tool", Group: Streaming, effect: changesNothing, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help:  "a shell command to run for each result, with its JSON on standard input; echo prints it",
		field: put(func(c *Config) *string { return &c.Stream.Tool }, plain(parseShellCommand))},
	{Name: "tool-timeout", Group: Streaming, effect: changesNothing, Value: "TIME", Default: "1m", Guard: above(defaultBaselineTimeout, parseDuration),
		Help:  "the time that the tool may take for one result",
		field: put(func(c *Config) *time.Duration { return &c.Stream.ToolTimeout }, plain(parseDuration))},

	{Name: "log-level", Group: Logging, effect: changesNothing, Value: "LEVEL", Default: "info", Choices: []string{"debug", "info", "warn", "error"},
		Help:  "debug adds timings; warn drops progress; error drops notices too",
		field: field{set: func(l *loader, value string) error { return l.config.LogLevel.UnmarshalText([]byte(value)) }}},
}

func operatorNames() []string {
	names := []string{"all"}
	for _, operator := range mutators.Operators() {
		names = append(names, operator.Name)
	}
	return names
}

// A parser reads one value, where need be against the loader's folders.
type parser[T any] = func(l *loader, value string) (T, error)

func plain[T any](parse func(string) (T, error)) parser[T] {
	return func(_ *loader, value string) (T, error) { return parse(value) }
}

func verbatim(_ *loader, value string) (string, error) { return value, nil }

// put stores an option's one value.
func put[T any](place func(*Config) *T, parse parser[T]) field {
	set := func(l *loader, value string) (err error) {
		*place(l.config), err = parse(l, value)
		return err
	}
	return field{set, func(c *Config) any { return *place(c) }}
}

// add appends each of an option's values to a list.
func add[T any](place func(*Config) *[]T, parse parser[T]) field {
	return put(place, func(l *loader, value string) ([]T, error) {
		item, err := parse(l, value)
		return append(*place(l.config), item), err
	})
}
