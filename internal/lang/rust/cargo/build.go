package cargo

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/rustswitch"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/sandbox"
)

// maxBuilds bounds the rounds in which the compiler rejects mutants. It sees a crate only once those below it compile, and
// checks a function's borrows only once its types are right.
const maxBuilds = 60

// deferredBuildTime stands for the usual time of a build with the deferred mutants.
const deferredBuildTime = time.Minute

// A build is the test programs with all mutants in them.
type build struct {
	files    map[string][]byte
	programs []*program
	// hasUnseenExample says that rustdoc runs one by itself, as it does before Rust 1.89, so that only the plain path can.
	hasUnseenExample bool
	// took is the time of compiling them, and suiteTime that of running them all.
	took, suiteTime sandbox.Budget
	// packed, unless nil, has them as they were before any test ran.
	packed *lang.Archive
}

// A buildFailure says why there is no switched path.
type buildFailure struct{ outcome model.Outcome }

func (f buildFailure) Error() string { return f.outcome.Reason }

// A cargoCall has the arguments of one cargo test, and what takes each line of its output.
type cargoCall struct {
	args []string
	each func(line string)
}

// cargo runs cargo test on instrumented files, in a target folder of its own, until a call fails. It returns how many it has
// started. The calls share one job, since files that are laid again look edited to Cargo, which would compile them again.
// It sends the mutants whose code ran at compile time, as that of a procedural macro does, to the plain path.
func (s *session) cargo(b *build, calls ...cargoCall) (outcome model.Outcome, started int, err error) {
	target := path.Join(s.buildFolder(), "target")
	argv := []string{"cargo", "test", "--target-dir", target}
	for _, setting := range []string{
		"build.build-dir=" + strconv.Quote(target),
		// What a round that fails has worked out is thrown away, and noting it doubles the round's time.
		"build.incremental=false",
		`target."cfg(all())".runner=[` + strconv.Quote(scriptIn(s.box, "capture.sh")) + "]",
	} {
		argv = append(argv, "--config", setting)
	}
	job := s.script("build.sh", s.buildFolder(), s.inCache(dependenciesFolder))
	for _, call := range calls {
		job.Program.Argv = append(job.Program.Argv, shellquote.Join(slices.Concat(argv, call.args)...))
	}
	// Each example is linked to the standard library, which is mostly debug information.
	job.Files, job.Program.Env = b.files, withRustdocFlag(job.Program.Env, "-Cstrip=debuginfo").With("RUST_TEST_THREADS", "1")
	// A test may find a binary through this variable. One that starts cargo would overwrite the switched build there.
	if !s.switches.Builds {
		job.Program.Env = lang.Env(job.Program.Env).With("CARGO_TARGET_DIR", target)
	}
	job.Budget = buildBudget(s.plan, b.took)
	var log lang.Log
	var trace traceReader
	result, err := lang.RunByLine(s.ctx, s.box, job, func(raw []byte) {
		line := trimmed(raw)
		if mark, _ := markIn(line); mark == "command" && started < len(calls) {
			started++
		} else if !trace.add(line) {
			if calls[max(started-1, 0)].each(line); !strings.HasPrefix(line, `{"reason":`) {
				log.Add(raw)
			}
		}
	})
	if s.plan.Describe {
		s.switches.RunAtCompileTime(slices.Concat(trace.probes...))
		b.took = sandbox.Budget{CPU: b.took.CPU + result.CPU, Wall: b.took.Wall + result.Wall}
	}
	outcome = lang.ByEnding(result)
	outcome.Finished, outcome.Output = result.Ending == sandbox.Exited, log.Bytes()
	return outcome, started, err
}

// buildBudget returns the time for one call of cargo, given what the first build has taken so far. All rounds of that
// build share one budget.
func buildBudget(plan model.Plan, took sandbox.Budget) sandbox.Budget {
	budget := plan.Budgets.Build
	if allow := plan.Budgets.Allow; allow != nil {
		again := allow(took)
		return sandbox.Budget{CPU: budget.CPU + again.CPU, Wall: budget.Wall + again.Wall}
	}
	// Zero would mean no limit.
	if plan.Describe && budget.Wall > 0 {
		budget.Wall = max(budget.Wall-took.Wall, time.Millisecond)
	}
	return budget
}

// firstBuild takes out the mutants that the compiler rejects, and finds the test programs.
func (s *session) firstBuild() (*build, error) {
	b := &build{}
	var outcome model.Outcome
	for range maxBuilds {
		rendering := s.switches.Render()
		b.files = rendering.Files
		var rejected []rustswitch.Error
		calls, captured := []cargoCall{{append(s.call.Build()[2:], "--message-format=json-diagnostic-short"), func(line string) {
			rejected = append(rejected, s.errorIn(line, b.files)...)
		}}}, &capture{}
		if s.switches.CanRun() {
			calls = append(calls, s.capturing(captured))
		}
		ended, started, err := s.cargo(b, calls...)
		switch outcome = ended; {
		case err != nil:
			return nil, err
		case started > 1:
			err := s.finishCapture(b, captured, outcome)
			if err != nil || !s.switches.HasRuntimeConsts() || !b.hasUncaptured(func(e ending) bool { return e.status == model.TestFailed }) {
				return b, err
			}
			// That example may need a const fn at compile time.
			s.switches.RestoreConsts(captured.output)
		case outcome.Kind == model.Passed:
			s.switches.Compiled()
		case !outcome.Finished || !rendering.Blame(rejected):
			if len(rejected) > 0 {
				outcome.Message = rejected[0].Message
			}
			return nil, buildFailure{outcome}
		}
	}
	return nil, buildFailure{outcome}
}

// hasUncaptured looks among the examples that rustdoc did not hand to capture.sh.
func (b *build) hasUncaptured(matches func(ending) bool) bool {
	return slices.ContainsFunc(b.programs, func(p *program) bool {
		return slices.ContainsFunc(p.tests, func(t *test) bool { return t.script == noScript && matches(t.inBuild) })
	})
}

// A capture is what cargo prints as it builds the examples and starts every program, which shows how it does that.
type capture struct {
	captureReader
	output []string
}

func (s *session) capturing(c *capture) cargoCall {
	return cargoCall{slices.Concat([]string{"--no-fail-fast"}, s.call.Args, []string{"--"}, s.selection.whole), func(line string) {
		c.add(line)
		c.output = append(c.output, line)
	}}
}

// finishCapture gives a build its programs, and marks it as ready.
func (s *session) finishCapture(b *build, c *capture, outcome model.Outcome) error {
	c.endProgram()
	b.programs = c.programs
	b.hasUnseenExample = b.hasUncaptured(func(e ending) bool { return e.status == model.TestPassed && !e.onlyCompiles })
	switch {
	case !outcome.Finished || len(b.programs) == 0:
		return buildFailure{outcome}
	case slices.ContainsFunc(b.programs, func(p *program) bool { return !p.hasExamples && p.script == noScript }):
		return buildFailure{model.Outcome{Reason: "the build failed", Message: "Cargo's config names a runner for the tests"}}
	}
	_, err := s.box.Run(s.ctx, s.script("folders.sh", "finish-programs", s.buildFolder()))
	return err
}

// buildFolder returns the folder of the test programs that hold the session's mutant.
func (s *session) buildFolder() string {
	if s.deferred {
		return path.Join(s.inCache(switchedFolder), "deferred")
	}
	return s.inCache(switchedFolder)
}

// provideBuild gives a box the test programs that another has built, or builds those with the deferred mutants.
func (s *session) provideBuild() error {
	if _, err := s.provideDependencies(); err != nil {
		return err
	}
	again := &build{files: s.built.files, took: s.built.took}
	if s.deferred {
		// The first build's time says little of one with so many more copies.
		again.files, again.took.CPU, again.took.Wall = s.switches.RenderDeferred().Files, deferredBuildTime, deferredBuildTime
	} else if isUnpacked, err := s.unpack(s.built.packed, "unpack-programs", s.buildFolder(), s.inCache(dependenciesFolder)); isUnpacked || err != nil {
		return err
	}
	captured := &capture{}
	outcome, _, err := s.cargo(again, s.capturing(captured))
	if err != nil {
		return err
	}
	return s.finishCapture(again, captured, outcome)
}

// unswitchable turns a buildFailure into an outcome, and returns any other error as it is. It removes what was built,
// since the plain path may need the room.
func (s *session) unswitchable(err error) (model.Outcome, error) {
	failure, is := errors.AsType[buildFailure](err)
	if !is {
		return model.Outcome{}, err
	}
	if s.deferred {
		s.lacksDeferred.Store(true)
	}
	if _, err := s.box.Run(s.ctx, s.tool("rm", "-rf", s.buildFolder())); err != nil {
		return model.Outcome{}, err
	}
	built := failure.outcome
	return model.Outcome{Kind: model.Inconclusive, Reason: built.Reason, Message: cmp.Or(built.Message, lang.Gist(built.Output)), Output: built.Output}, nil
}

// A diagnostic is a message of the compiler, as cargo's JSON has it.
type diagnostic struct {
	Level, Message string
	Code           struct{ Code string }
	Spans          []span
	Children       []diagnostic
}

type span struct {
	File      string `json:"file_name"`
	Offset    int    `json:"byte_start"`
	IsPrimary bool   `json:"is_primary"`
	Expansion *struct{ Span span }
}

// errorIn returns the compiler's error that a line holds, if it holds one.
func (s *session) errorIn(line string, files map[string][]byte) []rustswitch.Error {
	var said struct{ Message diagnostic }
	if !strings.HasPrefix(line, `{"reason":"compiler-message"`) || json.Unmarshal([]byte(line), &said) != nil || said.Message.Level != "error" {
		return nil
	}
	found := rustswitch.Error{Code: said.Message.Code.Code, Message: said.Message.Message}
	for i, part := range append([]diagnostic{said.Message}, said.Message.Children...) {
		for _, span := range part.Spans {
			if place := s.placeOf(span, files); i == 0 && span.IsPrimary {
				found.Primary = append(found.Primary, place)
			} else {
				found.Related = append(found.Related, place)
			}
		}
	}
	return []rustswitch.Error{found}
}

// placeOf goes from a place in a macro to where that is called, up to a file of copies.
func (s *session) placeOf(at span, files map[string][]byte) rustswitch.Place {
	for at.Expansion != nil && !rustswitch.HoldsCopies(at.File) {
		at = at.Expansion.Span
	}
	// A relative path starts at the top of the workspace, which may lie above the suite's folder.
	for top := range paths.Upwards(s.Dir) {
		name := path.Join(top, at.File)
		if path.IsAbs(at.File) {
			name = strings.TrimPrefix(path.Clean(at.File), s.box.Paths().Root+"/")
		}
		if files[name] != nil {
			return rustswitch.Place{File: name, Offset: at.Offset}
		}
	}
	return rustswitch.Place{}
}
