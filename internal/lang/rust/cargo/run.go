package cargo

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A trial says how to run some processes.
type trial struct {
	// mutant is the number of the switch that is on, or 0.
	mutant                          int
	traced, keepGoing, watchesFiles bool
	// notesCalls asks for only those probes at which functions start.
	notesCalls bool
	// laid are files that lie over the copy meanwhile.
	laid map[string][]byte
}

// A run is what came of a trial.
type run struct {
	model.Outcome
	// processes are those of the starts that it got to.
	processes []*process
	// overflowed says that a test ran out of stack, and wrote that one wrote files while those were watched.
	overflowed, wrote bool
}

// A process is what came of a start.
type process struct {
	start
	output libtest
	// tail has the end of what it printed.
	tail []string
	// exitCode is -1 if it did not end.
	exitCode int
	began    time.Time
	took     time.Duration
	probes   []model.Probe
}

// largeStack is the size of a test's stack for a Runner that hasLargeStacks.
const largeStack = 256 << 20

// maxStarts bounds the processes of one job, and so the size of its command.
const maxStarts = 512

// run runs processes in turn, in as few jobs as it can, so that each finds the files that those before it have left.
func (s *session) run(t trial, starts []start) (all run, err error) {
	all.Outcome, err = lang.RunAll(model.Plan{KeepGoing: t.keepGoing}, slices.Collect(slices.Chunk(starts, maxStarts)), func(some []start) (model.Outcome, error) {
		reader, result, err := s.runJob(t, some)
		if err == nil && reader.isMissing {
			if err := s.provideBuild(); err != nil {
				return s.unswitchable(err)
			}
			reader, result, err = s.runJob(t, some)
		}
		if err != nil {
			return model.Outcome{}, err
		}
		processes := reader.finish(some)
		all.processes, all.overflowed, all.wrote = append(all.processes, processes...), all.overflowed || reader.overflowed, all.wrote || reader.wrote
		outcome, err := lang.RunAll(model.Plan{KeepGoing: t.keepGoing}, processes, func(p *process) (model.Outcome, error) { return p.outcome(result), nil })
		if !succeeded(result) && outcome.Kind == model.Passed {
			outcome = model.Outcome{Kind: model.Inconclusive, Reason: "the test programs could not be started"}
		}
		outcome.CPU, outcome.Wall, outcome.Output = result.CPU, result.Wall, reader.log.Bytes()
		return outcome, err
	})
	// A frame has room for the variables of all copies, so the mutant alone might not have overflowed.
	if all.overflowed && t.mutant != 0 {
		all.Kind, all.Reason = model.Inconclusive, "a test overflowed its stack"
	}
	return all, err
}

func (s *session) runJob(t trial, starts []start) (*runReader, sandbox.Result, error) {
	reader := &runReader{}
	settings, onFailure, watched := strconv.Itoa(t.mutant), "stop", "nothing"
	if t.watchesFiles {
		watched = "files"
	}
	if t.traced {
		settings += " trace"
	} else if t.notesCalls {
		settings += " calls"
	}
	if t.keepGoing {
		onFailure = "go-on"
	}
	var args []string
	for _, st := range starts {
		if st.script() != noScript {
			args = append(args, s.argumentFor(st))
		}
	}
	if len(args) == 0 {
		return reader, sandbox.Result{Ending: sandbox.Exited}, nil
	}
	job := s.script("run.sh", append([]string{s.buildFolder(), settings, onFailure, watched}, args...)...)
	if job.Files, job.Budget = t.laid, s.budget(starts); s.hasBuildScript {
		job.Prepare = s.Step(s.box, s.Prepare)
	}
	if s.switches.Builds {
		job.Prepare, job.Build = s.Step(s.box, s.Prepare), s.renewPlainBuild()
	}
	if s.hasLargeStacks {
		job.Program.Env = lang.Env(job.Program.Env).WithDefault("RUST_MIN_STACK", strconv.Itoa(largeStack))
	}
	// The build comes with the dependencies, which must be there before Prepare runs.
	if job.Prepare != nil {
		if _, err := s.provideDependencies(); err != nil {
			return nil, sandbox.Result{}, err
		}
	}
	result, err := lang.RunByLine(s.ctx, s.box, job, reader.add)
	if err == nil && t.notesCalls && len(reader.started) > 0 && !reader.trace.hasBegun {
		// The script was stopped before it could print that.
		reader.trace.hasBegun = true
		_, err = lang.RunByLine(s.ctx, s.box, s.tool("cat", path.Join(s.buildFolder(), "trace")), func(line []byte) { reader.trace.add(trimmed(line)) })
	}
	return reader, result, err
}

// argumentFor returns a start as run.sh takes it.
func (s *session) argumentFor(st start) string {
	words := []string{"pass", strconv.Itoa(st.script())}
	if st.program.hasExamples && st.tests[0].shouldPanic {
		words[0] = "fail"
	}
	if st.tests != nil && !st.program.hasExamples {
		words = slices.Concat(words, s.selection.chosen, []string{"--exact"})
		for _, t := range st.tests {
			// Some harnesses pad the names that they print.
			words = append(words, strings.TrimSpace(t.Name))
		}
	}
	return shellquote.Join(words...)
}

// A traceReader takes the trace with which a script's output ends.
type traceReader struct {
	hasBegun bool
	// probes has those of each process.
	probes [][]model.Probe
}

// add reports whether the line belongs to the trace.
func (t *traceReader) add(line string) bool {
	if mark, _ := markIn(line); mark == "trace" || !t.hasBegun {
		t.hasBegun = mark == "trace"
		return t.hasBegun
	}
	if line == "start" || len(t.probes) == 0 {
		t.probes = append(t.probes, nil)
	}
	if number, err := strconv.Atoi(line); err == nil {
		t.probes[len(t.probes)-1] = append(t.probes[len(t.probes)-1], model.Probe(number))
	}
	return true
}

// A runReader takes what run.sh prints.
type runReader struct {
	log                          lang.Log
	trace                        traceReader
	started                      []*process
	isMissing, overflowed, wrote bool
}

const maxTail = 50

func (r *runReader) add(raw []byte) {
	line := trimmed(raw)
	if r.trace.add(line) {
		return
	}
	mark, value := markIn(line)
	r.isMissing, r.wrote = r.isMissing || mark == "missing", r.wrote || mark == "wrote"
	if mark == "start" {
		r.started = append(r.started, &process{exitCode: -1, began: time.Now()})
	}
	if mark == "" {
		r.log.Add(raw)
	}
	if len(r.started) == 0 {
		return
	}
	switch p := r.started[len(r.started)-1]; mark {
	case "status":
		p.exitCode, _ = strconv.Atoi(value) // the script has printed it
		p.took = time.Since(p.began)
	case "":
		p.output.add(line)
		p.tail = append(p.tail[max(0, len(p.tail)-maxTail):], line)
		r.overflowed = r.overflowed || strings.HasSuffix(line, "has overflowed its stack")
	}
}

// finish pairs the processes with their starts. One that has no script ends at once.
func (r *runReader) finish(starts []start) (all []*process) {
	next := 0
	for _, st := range starts {
		if st.script() == noScript {
			all = append(all, &process{start: st})
			continue
		}
		if next == len(r.started) {
			break
		}
		p := r.started[next]
		if p.start = st; next < len(r.trace.probes) {
			p.probes = slices.Compact(slices.Sorted(slices.Values(r.trace.probes[next])))
		}
		all, next = append(all, p), next+1
	}
	return all
}

// outcome takes the result of the whole job, which says what ended a process that has no exit code.
func (p *process) outcome(job sandbox.Result) model.Outcome {
	outcome := model.Outcome{Kind: model.Passed, ExitCode: p.exitCode, Finished: true, Traces: map[string]model.Trace{}}
	const killedBy = 128
	switch {
	case p.exitCode < 0:
		outcome = lang.ByEnding(job)
		outcome.Traces = map[string]model.Trace{}
	case p.exitCode > killedBy:
		signal := syscall.Signal(p.exitCode - killedBy)
		outcome.Kind, outcome.Reason = model.Failed, fmt.Sprintf("the test process died of signal %d (%v)", int(signal), signal)
	case p.exitCode > 0:
		outcome.Kind, outcome.Reason = model.Failed, fmt.Sprintf("the test process exited with status %d", p.exitCode)
	}
	if p.program.hasExamples {
		p.readExample(&outcome)
	} else {
		p.readTests(&outcome)
	}
	for _, result := range outcome.Results {
		outcome.Traces[result.Test] = model.Trace{Probes: p.probes}
	}
	return outcome
}

func (p *process) gist() string { return lang.Gist([]byte(strings.Join(p.tail, "\n"))) }

func (p *process) readTests(outcome *model.Outcome) {
	unended := p.output.finish()
	if len(p.output.endings) == 0 && unended == "" && outcome.Kind == model.Passed {
		return
	}
	asked := p.tests
	if asked == nil {
		asked = p.program.tests
	}
	ids := make(map[string]string, len(asked))
	for _, t := range asked {
		ids[t.Name] = t.ID
	}
	for _, ended := range p.output.endings {
		if id, isAsked := ids[ended.name]; isAsked {
			outcome.Results = append(outcome.Results, model.Result{Test: id, Status: ended.status, Message: lang.Brief(ended.message)})
		}
	}
	failed := slices.IndexFunc(outcome.Results, func(result model.Result) bool { return result.Status == model.TestFailed })
	switch {
	case outcome.Kind == model.Passed || outcome.Kind == model.Inconclusive:
	case failed >= 0:
		outcome.Kind, outcome.Test, outcome.Reason, outcome.Message = model.Failed, outcome.Results[failed].Test, "a test failed", outcome.Results[failed].Message
	case unended != "":
		if outcome.Test, outcome.Finished = ids[unended], false; p.exitCode > 0 {
			outcome.Message = p.gist()
		}
	default:
		outcome.LoadFailed, outcome.Message = true, cmp.Or(p.gist(), "the tests of "+p.program.name+" failed")
	}
}

func (p *process) readExample(outcome *model.Outcome) {
	example := p.tests[0]
	result := model.Result{Test: example.ID, Status: model.TestPassed}
	switch {
	case example.script == noScript:
		result.Status, result.Message = example.inBuild.status, example.inBuild.message
	case p.exitCode < 0:
		outcome.Test = example.ID
		return
	case example.shouldPanic && p.exitCode != 0:
		result.Status, result.Message = model.TestFailed, "the example did not panic"
	case p.exitCode != 0:
		result.Status, result.Message = model.TestFailed, p.gist()
	}
	if outcome.Results = []model.Result{result}; result.Status == model.TestFailed {
		outcome.Kind, outcome.Test, outcome.Reason, outcome.Message = model.Failed, example.ID, "a test failed", result.Message
	}
}
