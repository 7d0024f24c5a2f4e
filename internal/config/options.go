package config

import (
	"time"

	"mutbox/images"
	"mutbox/mutators"
	"mutbox/reports"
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
// completion, the trust rules and docs/configuration.md all derive from it.
// An option without a setter is one that Load reads before the file.
var Options = []Option{
	{Name: "C", Group: Where, Value: "DIR", Not: flagOnly,
		Help: "take DIR as the project, and work as if started there"},

	{Name: "config", Aliases: []string{"c"}, Group: Trust, Value: "FILE", Not: noKey,
		Help: "read FILE in place of mutbox.toml or pyproject.toml"},
	{Name: "trust-config", Group: Trust, Kind: Switch, Not: noKey,
		Help: "let the project's file open the sandbox, raise limits and name a tool"},
	{Name: "untrusted", Group: Trust, Kind: Switch, Not: noKey,
		Help: "ignore the project's file; require Docker and every limit, and borrow no toolchain"},

	{Name: "paths", Aliases: []string{"dirs", "paths-to-mutate"}, Group: Scope, Kind: List, Value: "PATH",
		Help: "mutate only these files and folders",
		set:  add(func(c *Config) *[]string { return &c.Paths }, (*loader).projectPath)},
	{Name: "mutate", Aliases: []string{"m"}, Group: Scope, Kind: List, Value: "GLOB",
		Help: "mutate only the files that match",
		set:  add(func(c *Config) *[]string { return &c.Mutate }, plain(parseGlob))},
	{Name: "ignore", Group: Scope, Kind: List, Value: "GLOB",
		Help: "do not mutate the files that match",
		set:  add(func(c *Config) *[]string { return &c.Ignore }, plain(parseGlob))},
	{Name: "extensions", Group: Scope, Kind: List, Value: "EXT",
		Help: "mutate only the files with these extensions",
		set:  add(func(c *Config) *[]string { return &c.Extensions }, plain(parseExtension))},
	{Name: "lang", Group: Scope, Kind: List, Value: "NAME", Choices: languageNames(),
		Help: "mutate only the files in these languages",
		set:  add(func(c *Config) *[]mutators.Language { return &c.Languages }, plain(parseLanguage))},
	{Name: "mutant", Group: Scope, Kind: List, Value: "ID", Not: []Source{FromVariable},
		Help: "only these mutants; a unique prefix is enough",
		set:  add(func(c *Config) *[]string { return &c.Mutants }, plain(ParseID))},
	{Name: "operators", Group: Scope, Kind: List, Value: "NAME", Choices: operatorNames(),
		Help: "use only these operators: names, globs or all",
		set:  add(func(c *Config) *[]string { return &c.Operators }, plain(parseOperator))},
	{Name: "skip-operators", Group: Scope, Kind: List, Value: "NAME", Choices: operatorNames(),
		Help: "leave these operators out",
		set:  add(func(c *Config) *[]string { return &c.SkipOperators }, plain(parseOperator))},
	{Name: "no-pragmas", Group: Scope, Kind: Switch,
		Help: "mutate even what a comment says to skip",
		set:  put(func(c *Config) *bool { return &c.NoPragmas }, plain(ParseSwitch))},
	{Name: "function", Group: Scope, Kind: List, Value: "GLOB",
		Help: "mutate only in the functions, methods or classes that match",
		set:  add(func(c *Config) *[]string { return &c.Choice.Functions }, plain(parseNameGlob))},
	{Name: "skip-lines", Group: Scope, Kind: Repeated, Value: "REGEX",
		Help: "leave out the mutants that start on a matching line; may be repeated",
		set:  add(func(c *Config) *[]string { return &c.Choice.SkipLines }, plain(parseRegex))},
	{Name: "diff", Group: Scope, Value: "REF",
		Help: "only the functions changed since HEAD left REF, uncommitted ones too",
		set:  put(func(c *Config) *string { return &c.Choice.Diff }, verbatim)},
	{Name: "diff-lines", Group: Scope, Kind: Switch,
		Help: "with --diff, only the changed lines",
		set:  put(func(c *Config) *bool { return &c.Choice.DiffLines }, plain(ParseSwitch))},
	{Name: "sample", Group: Scope, Value: "0.1|100",
		Help: "a share or a count of the mutants, drawn from each operator alike",
		set:  (*loader).sample},
	{Name: "sample-seed", Group: Scope, Value: "N", Default: "0",
		Help: "draw another sample",
		set:  put(func(c *Config) *int { return &c.Choice.SampleSeed }, plain(count(0, maxSeed)))},
	{Name: "shard", Group: Scope, Value: "I/N",
		Help: "only the Ith of N like parts; mutbox merge joins their reports",
		set:  (*loader).shard},

	{Name: "cwd", Group: Snapshot, Value: "DIR",
		Help: "mutate and test only the package in DIR; the copy holds the whole project",
		set:  put(func(c *Config) *string { return &c.Cwd }, (*loader).packageFolder)},
	{Name: "files", Aliases: []string{"f"}, Group: Snapshot, Kind: List, Value: "GLOB",
		Help: "what the sandbox's copy holds; a leading ! excludes",
		set:  add(func(c *Config) *[]string { return &c.Files }, plain(parseGlob))},

	{Name: "python", Group: Tests, Value: "PATH", Guard: outsideInterpreter,
		Help: "the interpreter that runs the tests",
		set:  put(func(c *Config) *string { return &c.Python }, (*loader).interpreter)},
	{Name: "tests-dir", Group: Tests, Kind: List, Value: "PATH",
		Help: "where the tests are, if pytest does not find them",
		set:  add(func(c *Config) *[]string { return &c.TestsDirs }, (*loader).projectPath)},
	{Name: "pytest-args", Group: Tests, Kind: Words, Value: "ARGS",
		Help: "more arguments for pytest, quoted as in a shell",
		set:  add(func(c *Config) *[]string { return &c.PytestArgs }, verbatim)},
	{Name: "command", Group: Tests, Kind: Words, Value: "COMMAND", Not: []Source{FromFlag},
		Help: "the test command, when none follows --",
		set:  add(func(c *Config) *[]string { return &c.Command }, verbatim)},
	{Name: "build", Group: Tests, Value: "COMMAND",
		Help: "a shell command to run before the tests; a mutant that fails it is a CompileError",
		set:  put(func(c *Config) *string { return &c.Build }, plain(parseShellCommand))},
	{Name: "flaky-runs", Group: Tests, Value: "N", Default: "2",
		Help: "how often a kill is repeated to expose a flaky test",
		set:  put(func(c *Config) *int { return &c.FlakyRuns }, plain(count(0, maxFlakyRuns)))},
	{Name: "timeout-multiplier", Group: Tests, Value: "N", Default: "10", Guard: above("100", parseMultiplier),
		Help: "a test may take this many times its usual time",
		set:  put(func(c *Config) *float64 { return &c.TimeoutMultiplier }, plain(parseMultiplier))},
	{Name: "timeout", Group: Tests, Value: "TIME", Guard: above(defaultBaselineTimeout, parseDuration),
		Help: "a fixed time for each run of tests, in place of the multiplier",
		set:  put(func(c *Config) *time.Duration { return &c.Timeout }, plain(parseDuration))},
	{Name: "baseline-timeout", Group: Tests, Value: "TIME", Default: defaultBaselineTimeout,
		Help: "the time that the tests may take with no mutant", Guard: above(defaultBaselineTimeout, parseDuration),
		set: put(func(c *Config) *time.Duration { return &c.BaselineTimeout }, plain(parseDuration))},

	{Name: "isolate", Group: Verdicts, Kind: Switch,
		Help: "give every mutant the whole suite in a container of its own",
		set:  put(func(c *Config) *bool { return &c.Isolate }, plain(ParseSwitch))},
	{Name: "verify-survivors", Group: Verdicts, Kind: Switch,
		Help: "run each undetected mutant again in a container of its own",
		set:  put(func(c *Config) *bool { return &c.VerifySurvivors }, plain(ParseSwitch))},
	{Name: "covered-only", Group: Verdicts, Kind: Switch,
		Help: "leave out the mutants that no test reaches",
		set:  put(func(c *Config) *bool { return &c.CoveredOnly }, plain(ParseSwitch))},
	{Name: "no-stats", Group: Verdicts, Kind: Switch,
		Help: "run all tests for each mutant, not only those that reach it",
		set:  put(func(c *Config) *bool { return &c.NoStats }, plain(ParseSwitch))},
	{Name: "type-checker", Group: Verdicts, Value: "NAME",
		Help: "mypy, pyright, ty, tsc or a shell command; a mutant that it rejects is a CompileError",
		set:  put(func(c *Config) *string { return &c.TypeChecker }, plain(parseShellCommand))},
	{Name: "no-cache", Group: Verdicts, Kind: Switch,
		Help: "reuse no verdict, not even of an interrupted run, and store none",
		set:  put(func(c *Config) *bool { return &c.NoCache }, plain(ParseSwitch))},

	{Name: "cache-dir", Group: Caching, Value: "DIR", Guard: outsidePath,
		Help: "where verdicts are kept, in place of .mutbox/cache",
		set:  put(func(c *Config) *string { return &c.Cache.Dir }, (*loader).anyPath)},
	{Name: "cache-pre-sync", Group: Caching, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help: "a shell command that fetches $MUTBOX_CACHE_DIR before a run",
		set:  put(func(c *Config) *string { return &c.Cache.PreSync }, plain(parseShellCommand))},
	{Name: "cache-post-sync", Group: Caching, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help: "a shell command that stores it afterwards",
		set:  put(func(c *Config) *string { return &c.Cache.PostSync }, plain(parseShellCommand))},

	{Name: "fail-under", Group: Gating, Value: "N",
		Help: "exit with 1 if the score is below N percent",
		set:  put(func(c *Config) **float64 { return &c.Gate.FailUnder }, plain(parsePercent))},
	{Name: "fail-on-undetected", Group: Gating, Kind: Switch,
		Help: "exit with 1 if any mutant is undetected",
		set:  put(func(c *Config) *bool { return &c.Gate.FailOnUndetected }, plain(ParseSwitch))},
	{Name: "accepted", Group: Gating, Value: "FILE", Guard: outsidePath,
		Help: "exit with 1 if an undetected mutant is not in this list",
		set:  put(func(c *Config) *string { return &c.Gate.Accepted }, (*loader).anyPath)},

	{Name: "workers", Aliases: []string{"parallel"}, Group: Run, Value: "N", Default: "auto", Guard: manyWorkers,
		Help: "mutants tested at once; auto fits the engine's CPUs and memory",
		set:  put(func(c *Config) *int { return &c.Workers }, plain(parseWorkers))},
	{Name: "max-time", Group: Run, Value: "TIME",
		Help: "stop after this long; the rest of a run stays Pending",
		set:  put(func(c *Config) *time.Duration { return &c.MaxTime }, plain(parseDuration))},

	{Name: "rounds", Group: Soaking, Value: "N", Default: "10",
		Help: "how many rounds to run",
		set:  put(func(c *Config) *int { return &c.Rounds.Count }, plain(count(1, maxRounds)))},
	{Name: "forever", Group: Soaking, Kind: Switch,
		Help: "run rounds until Ctrl-C or --max-time",
		set:  put(func(c *Config) *bool { return &c.Rounds.Forever }, plain(ParseSwitch))},
	{Name: "mutations", Group: Soaking, Value: "N",
		Help: "give each round N mutants",
		set:  put(func(c *Config) *int { return &c.Rounds.Least }, plain(count(1, maxMutations)))},
	{Name: "mru", Aliases: []string{"mutations-random-upto"}, Group: Soaking, Value: "N", Default: "5",
		Help: "give each round from 1 to N mutants",
		set:  put(func(c *Config) *int { return &c.Rounds.Most }, plain(count(1, maxMutations)))},
	{Name: "seed", Group: Soaking, Value: "N",
		Help: "draw the same rounds as an earlier run that had this seed",
		set:  put(func(c *Config) *int { return &c.Rounds.Seed }, plain(count(0, maxSeed)))},

	{Name: "sandbox", Group: Sandbox, Value: "KIND", Default: "auto", Choices: []string{"auto", "docker", "builtin", "process"},
		Help: "auto, docker, builtin, or process, which confines nothing", Guard: dockerOnly,
		set: put(func(c *Config) *string { return &c.Sandbox }, verbatim)},
	{Name: "env", Group: Sandbox, Value: "KIND", Default: "auto", Choices: []string{"auto", "host", "build"},
		Help: "host borrows this machine's toolchain; build installs the dependencies in an image",
		set:  put(func(c *Config) *string { return &c.Env }, verbatim)},
	{Name: "image", Group: Sandbox, Value: "REF", Guard: always("chooses an image"),
		Help: "run in this image, which holds the toolchain and dependencies",
		set:  put(func(c *Config) *string { return &c.Image }, plain(parseImage))},
	{Name: "base-image", Group: Sandbox, Value: "REF", Guard: always("chooses an image"),
		Help: "build the environment on this image",
		set:  put(func(c *Config) *string { return &c.BaseImage }, plain(parseImage))},
	{Name: "yes", Group: Sandbox, Kind: Switch, Not: noKey,
		Help: "pull and install what the environment needs without asking",
		set:  put(func(c *Config) *bool { return &c.Yes }, plain(ParseSwitch))},
	{Name: "install-env", Group: Sandbox, Kind: List, Value: "NAME[=VALUE]", Guard: always("opens the installation"),
		Help: "give the installation a variable, such as an index or a proxy",
		set:  (*loader).installVariable},
	{Name: "install-file", Group: Sandbox, Kind: List, Value: "SRC[:DST]", Guard: always("opens the installation"),
		Help: "put a file such as ~/.npmrc in the installation's home folder",
		set:  (*loader).installFile},
	{Name: "install-ca", Group: Sandbox, Value: "FILE", Guard: always("opens the installation"),
		Help: "certificates, as PEM, that the installation also trusts",
		set:  put(func(c *Config) *[]byte { return &c.Install.Certificates }, (*loader).readOwnFile)},
	{Name: "install-network", Group: Sandbox, Value: "NAME", Guard: anyNetwork,
		Help: "the installation's network, in place of the engine's default",
		set:  put(func(c *Config) *string { return &c.Install.Network }, plain(parseDockerName))},
	{Name: "copy-git", Group: Sandbox, Kind: Switch, Guard: always("opens the sandbox"),
		Help: "give the tests the git history, without its config or hooks",
		set:  put(func(c *Config) *bool { return &c.CopyGit }, plain(ParseSwitch))},
	{Name: "memory", Group: Sandbox, Value: "SIZE", Default: defaultMemory, Guard: above(defaultMemory, parseMemory),
		Help: "memory for each worker",
		set:  put(func(c *Config) *int64 { return &c.Memory }, plain(parseMemory))},
	{Name: "disk", Group: Sandbox, Value: "SIZE", Default: defaultDisk, Guard: above(defaultDisk, parseDisk),
		Help: "what each worker may write",
		set:  put(func(c *Config) *int64 { return &c.Disk }, plain(parseDisk))},
	{Name: "pids", Group: Sandbox, Value: "N", Default: defaultPids, Guard: above(defaultPids, parsePids),
		Help: "processes and threads for each worker",
		set:  put(func(c *Config) *int { return &c.Pids }, plain(parsePids))},
	{Name: "network", Group: Sandbox, Value: "NAME", Default: "none", Guard: anyNetwork,
		Help: "none, host, or a Docker network",
		set:  put(func(c *Config) *string { return &c.Network }, plain(parseDockerName))},
	{Name: "mount", Group: Sandbox, Kind: List, Value: "SRC[:DST][:rw]", Guard: always("opens the sandbox"),
		Help: "show a path to the tests, read-only unless :rw",
		set:  add(func(c *Config) *[]images.Mount { return &c.Mounts }, (*loader).mount)},
	{Name: "pass-env", Group: Sandbox, Kind: List, Value: "NAME[=VALUE]", Guard: always("opens the sandbox"),
		Help: "give the tests a variable",
		set:  (*loader).passVariable},
	{Name: "runtime", Group: Sandbox, Value: "NAME", Guard: always("chooses the container runtime"),
		Help: "the container runtime, such as runsc",
		set:  put(func(c *Config) *string { return &c.Runtime }, plain(parseDockerName))},

	{Name: "report", Group: Reporting, Kind: List, Value: "FORMAT[=FILE]", Choices: reports.Formats(),
		Help: "write a report: " + oneOf(reports.Formats()) + "; packed if FILE ends in .zst", Guard: strayReport,
		set: add(func(c *Config) *[]Output { return &c.Reports }, (*loader).report)},
	{Name: "output", Aliases: []string{"o"}, Group: Reporting, Value: "FILE", Guard: strayOutput,
		Help: "where the one report goes; - is standard output",
		set:  (*loader).setOutput},

	{Name: "jsonl", Group: Streaming, Kind: Switch,
		Help: "print each result as a line of JSON; the summary goes to standard error",
		set:  put(func(c *Config) *bool { return &c.Stream.JSONL }, plain(ParseSwitch))},
	{Name: "tool", Group: Streaming, Value: "COMMAND", Guard: always("runs a command outside the sandbox"),
		Help: "a shell command to run for each result, with its JSON on standard input; echo prints it",
		set:  put(func(c *Config) *string { return &c.Stream.Tool }, plain(parseShellCommand))},
	{Name: "tool-timeout", Group: Streaming, Value: "TIME", Default: "1m", Guard: above(defaultBaselineTimeout, parseDuration),
		Help: "the time that the tool may take for one result",
		set:  put(func(c *Config) *time.Duration { return &c.Stream.ToolTimeout }, plain(parseDuration))},

	{Name: "log-level", Group: Logging, Value: "LEVEL", Default: "info", Choices: []string{"debug", "info", "warn", "error"},
		Help: "debug adds timings; warn drops progress; error drops notices too",
		set:  func(l *loader, value string) error { return l.config.LogLevel.UnmarshalText([]byte(value)) }},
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

func put[T any](field func(*Config) *T, parse parser[T]) setter {
	return func(l *loader, value string) (err error) {
		*field(l.config), err = parse(l, value)
		return err
	}
}

func add[T any](field func(*Config) *[]T, parse parser[T]) setter {
	return func(l *loader, value string) error {
		item, err := parse(l, value)
		*field(l.config) = append(*field(l.config), item)
		return err
	}
}
