// Package jstest runs the test steps of a package's scripts, with a reporter for each framework that it knows.
// node.go starts a framework from cold, and warm.go keeps one loaded. The folder reporters has the scripts for both.
package jstest

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

//go:embed reporters
var embedded embed.FS

// StrykerReader is the overlay's script that prints a Stryker configuration as JSON.
const StrykerReader = "reporters/stryker-config.mjs"

// Overlay returns the reporters.
func Overlay() map[string][]byte { return lang.Embedded(embedded) }

// Uninstalled matches what Node.js, bundlers and the shell say of a missing package. A relative path is no package.
var Uninstalled = regexp.MustCompile(`.*(Cannot find (module|package) ['"][^./]|Failed to resolve import "[^./]|: (command )?not found).*`)

// typeError matches a rejection by TypeScript, which ts-jest and ts-node give in the middle of a run.
var typeError = regexp.MustCompile(`.*error(\x1b\[\d+m)* ?(\x1b\[\d+m)* ?TS\d+.*`)

// thrownTypeError matches a test's failure that is such a rejection, and not an assertion that quotes one.
var thrownTypeError = regexp.MustCompile(`^(\w*Error: )?[^\s:]+(:\d+:\d+ -|\(\d+,\d+\):) error TS\d+: `)

// componentError matches a rejection by the compiler of Vue or Svelte.
var componentError = regexp.MustCompile(`^(\[plugin vite(:vue|-plugin-svelte)[\w:-]*\]|\[@?vue/compiler-sfc\]) .*`)

// stepFailed starts the fault that stands for the failure of a step with no reporter.
const stepFailed = "this step fails: "

// maxVariable keeps an environment variable within what the kernel takes.
const maxVariable = 100_000

// Test starts the steps in turn, each with its framework's reporter and without its coverage floor.
func Test(steps []npm.Step) func(lang.Box, lang.RunOptions) lang.Launch {
	anyReports := slices.ContainsFunc(steps, func(step npm.Step) bool { return frameworkOf(step) != nil || mayUseTape(step) })
	return func(box lang.Box, asked lang.RunOptions) lang.Launch {
		reporting := slices.Clone(steps)
		within := strings.Join(asked.Within, "\n")
		if len(within) > maxVariable {
			within, asked.Within = "", nil
		}
		s := start{box.Paths(), asked}
		for i, step := range steps {
			if known := frameworkOf(step); known != nil {
				reporting[i] = known.report(step, s)
				continue
			}
			if reporting[i] = step.Preloading(s.reporter("no-floors.cjs")); mayUseTape(step) {
				// What the step does with tape's output is unknown, so its tests run to their end.
				reporting[i] = reporting[i].Preloading(s.reporter("tape.cjs"))
				reporting[i].Variables = append(reporting[i].Variables, "MUTBOX_STOP=")
			}
			if anyReports {
				reporting[i].OnFailure = []string{"node", s.reporter("step-failed.cjs"), stepFailed + step.String()}
			}
		}
		env := append(lang.ReporterEnv(box, asked), "MUTBOX_CACHE="+s.Cache, "MUTBOX_WITHIN="+within)
		return lang.Launch{Argv: npm.Shell(reporting, anyReports && !asked.Stop), Env: env, Read: read}
	}
}

// mayUseTape is true in a package that has tape, whose test files are programs that anything can start.
func mayUseTape(step npm.Step) bool { return step.HasProgram("tape") && !step.CleansUp() }

func read(result sandbox.Result) lang.RunReport {
	runReport := lang.ReadEvents(result.Report)
	// Another test may have failed with no mutant too, so a fault counts whatever the results.
	runReport.Rejection = cmp.Or(typeError.FindString(runReport.Fault), componentError.FindString(runReport.Fault))
	// A test may load the file only as it runs.
	for _, result := range runReport.Results {
		if runReport.Rejection == "" && result.Status == model.TestFailed &&
			(thrownTypeError.MatchString(result.Message) || componentError.MatchString(result.Message)) {
			runReport.Rejection = result.Message
		}
	}
	failedToLoad := func(result model.Result) bool {
		return result.Status == model.TestFailed &&
			(strings.HasSuffix(result.Test, "::the file") || strings.Contains(result.Message, "Unable to compile TypeScript"))
	}
	if runReport.Rejection == "" && (len(runReport.Results) == 0 || runReport.Fault != "" || slices.ContainsFunc(runReport.Results, failedToLoad)) {
		runReport.Rejection = string(typeError.Find(result.Output))
	}
	if strings.HasPrefix(runReport.Fault, stepFailed) && len(bytes.TrimSpace(result.Output)) > 0 {
		runReport.Fault = lang.Gist(result.Output)
	}
	return runReport
}

// A start is what a framework's arguments depend on.
type start struct {
	sandbox.Paths
	lang.RunOptions
}

func (s start) reporter(name string) string { return path.Join(s.Tools, "reporters", name) }

// moduleForVite names a reporter by a data URL. Vitest leaves those to Node.js, while Vite refuses a file outside the project.
func (s start) moduleForVite(name string) string {
	file := url.URL{Scheme: "file", Path: s.reporter(name)}
	return "data:text/javascript," + url.PathEscape(fmt.Sprintf("export { default } from %q", file.String()))
}

// A framework is a test runner whose reporter can be replaced.
type framework struct {
	// switches and values are the user's options that ours replace, without and with a value.
	switches, values []string
	args             func(step npm.Step, s start) []string
	// first says that options must come before the files.
	first bool
	// rewrite, if set, takes the place of args.
	rewrite func(npm.Step, start) npm.Step
}

var frameworks = map[string]*framework{
	"mocha": {
		switches: []string{"--bail", "-b", "--watch", "-w"}, values: []string{"--reporter", "-R", "--reporter-option", "--reporter-options", "-O"},
		args: func(_ npm.Step, s start) []string { return []string{"--reporter", s.reporter("mocha.cjs")} }, first: true,
	},
	"jasmine": {
		switches: []string{"--fail-fast"}, values: []string{"--reporter", "--seed"},
		args: func(_ npm.Step, s start) []string {
			return []string{"--reporter=" + s.reporter("jasmine.cjs"), "--seed=1"}
		}, first: true,
	},
	"jest": {
		switches: []string{"--coverage", "--collectCoverage", "--collect-coverage", "--watch", "--watchAll", "--bail", "-b", "--runInBand", "-i"},
		values:   []string{"--maxWorkers", "-w", "--reporters", "--cacheDirectory"},
		args: func(_ npm.Step, s start) []string {
			args := []string{"--runInBand", "--coverage=false", "--watchman=false", "--cacheDirectory=" + path.Join(s.Cache, "jest")}
			if s.Verbose {
				args = append(args, "--reporters=default")
			}
			if len(s.Within) > 0 {
				args = append(args, "--filter="+s.reporter("jest-filter.cjs"))
			}
			return append(args, "--reporters="+s.reporter("jest.cjs"))
		},
	},
	"vitest": {
		switches: []string{"--coverage", "--coverage.enabled", "--watch", "-w", "--run", "--ui", "--no-file-parallelism"}, values: []string{"--reporter", "--bail"},
		args: func(step npm.Step, s start) []string {
			args := []string{"--run", "--coverage.enabled=false", "--reporter=" + s.moduleForVite("vitest.mjs")}
			if s.Verbose {
				args = append(args, "--reporter=default")
			}
			// The rest is unknown to the oldest versions.
			if step.Major("vitest") >= 2 {
				if args = append(args, "--no-file-parallelism"); s.Stop {
					args = append(args, "--bail=1")
				}
			}
			return args
		},
	},
	"ava": {
		switches: []string{"--fail-fast", "--watch", "-w"}, values: []string{"--concurrency", "-c"},
		rewrite: func(step npm.Step, s start) npm.Step {
			step.Words = slices.Concat(npm.Quoted("node", s.reporter("ava.mjs"), "--concurrency=1"), step.Words[1:])
			return step
		},
	},
	"tape":  {rewrite: func(step npm.Step, s start) npm.Step { return step.Preloading(s.reporter("tape.cjs")) }},
	"karma": {switches: []string{"--no-single-run", "--auto-watch"}, values: []string{"--browsers", "--reporters"}, rewrite: withOurKarmaConfig},
	"node": {
		switches: []string{"--experimental-test-coverage", "--watch"},
		values: []string{
			"--test-reporter", "--test-reporter-destination", "--test-coverage-lines", "--test-coverage-branches", "--test-coverage-functions",
		},
		args: func(_ npm.Step, s start) []string { return []string{"--test-reporter=" + s.reporter("nodetest.mjs")} }, first: true,
	},
}

var jestScript = regexp.MustCompile(`node_modules/(\.bin|jest/bin)/jest(\.js)?$`)

// nameOf returns the name of a step's framework, or "".
func nameOf(step npm.Step) string {
	if len(step.Words) == 0 {
		return ""
	}
	switch name := strings.TrimSuffix(strings.TrimPrefix(path.Base(step.Words[0].Value), "_"), ".js"); name {
	case "node", "tsx":
		if step.Has("--test") {
			return "node"
		}
		// Jest's manual has this for ES modules.
		if slices.ContainsFunc(step.Words, func(word npm.Word) bool { return jestScript.MatchString(word.Value) }) {
			return "jest"
		}
		return ""
	default:
		return name
	}
}

// titleOf returns what reports call it.
func titleOf(step npm.Step) string {
	if name := nameOf(step); name != "node" {
		return name
	}
	return "node:test"
}

func frameworkOf(step npm.Step) *framework { return frameworks[nameOf(step)] }

func (f *framework) report(step npm.Step, s start) npm.Step {
	step = step.Without(f.switches, f.values)
	if f.rewrite != nil {
		return f.rewrite(step, s)
	}
	at := len(step.Words)
	if f.first {
		at = 1
	}
	step.Words = slices.Concat(step.Words[:at], npm.Quoted(f.args(step, s)...), step.Words[at:])
	return step
}
