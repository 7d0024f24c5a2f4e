package jstest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A request is a line for reporters/server.cjs, which says what its fields mean.
type request struct {
	Tests     [][2]string `json:"tests"`
	Without   []string    `json:"without"`
	Again     int         `json:"again"`
	Stop      bool        `json:"stop"`
	Backwards bool        `json:"backwards"`
	Deep      bool        `json:"deep"`
	Reuse     bool        `json:"reuse"`
	Laid      []string    `json:"laid"`
	Steps     steps       `json:"steps"`
	Watch     bool        `json:"watch"`
	Only      []string    `json:"only"`
	Retire    bool        `json:"retire"`
}

type steps struct {
	Test [2]int64 `json:"test"`
	Load [2]int64 `json:"load"`
}

// requests cuts a plan into runs of the framework.
func (r *Runner) requests(plan model.Plan) (all []request) {
	common := request{Stop: !plan.KeepGoing && (!r.isolates() || len(plan.Quarantined) == 0), Deep: r.deep, Watch: plan.Describe, Without: sparedFiles(plan)}
	if allow := plan.Budgets.Allow; allow != nil {
		// Wall time stands for CPU time too, as it includes that of a test's children.
		allowFor := func(took time.Duration) sandbox.Budget { return allow(sandbox.Budget{CPU: took, Wall: took}) }
		test, load := allowFor(r.slowest.test), allowFor(r.slowest.load)
		// The first run's slowest test has often met a pause. It may also have loaded something, as it must in each new start.
		test.CPU = min(test.CPU, max(allowFor(r.warmTest).CPU, allowFor(0).CPU+2*r.slowest.test))
		common.Steps = steps{[2]int64{test.CPU.Microseconds(), test.Wall.Microseconds()}, [2]int64{load.CPU.Microseconds(), load.Wall.Microseconds()}}
	}
	known := r.Known()
	for _, batch := range known.Batches(plan) {
		if batch.Tests == nil && r.isolates() && !plan.KeepGoing {
			// File by file, it can stop at a failure.
			batch.Tests = known.Tests
		}
		if plan.Tests == nil && plan.Mutant != nil && !plan.AllTests && batch.Tests != nil && r.found.witnesses != nil {
			seenBy := r.found.Site(plan.Mutant).SeenBy
			batch.Tests = slices.DeleteFunc(slices.Clone(batch.Tests), func(test model.Test) bool { return seenBy != nil && !seenBy[test.File] })
		}
		next := common
		next.Again, next.Backwards = batch.Times-1, batch.Backwards
		for _, test := range batch.Tests {
			next.Tests = append(next.Tests, [2]string{test.File, strings.TrimPrefix(test.ID, test.File+"::")})
		}
		switch last := len(all) - 1; {
		case last >= 0 && len(next.Tests) == 1 && next.Tests[0] == all[last].Tests[len(all[last].Tests)-1]:
			all[last].Again = batch.Times
		case last >= 0 && r.isolates():
			// Each file runs once, whichever of its tests are named.
			all[last].Tests = append(all[last].Tests, next.Tests...)
		case batch.Tests == nil || len(batch.Tests) > 0:
			all = append(all, next)
		}
	}
	return all
}

func (r *Runner) job(box lang.Box, plan model.Plan, asked request) sandbox.Job {
	type compiler struct {
		Dir  string   `json:"dir"`
		Args []string `json:"args"`
	}
	compilers := make([]compiler, len(r.Compilers))
	for i, step := range r.Compilers {
		compilers[i] = compiler{step.Dir, []string{}}
		for _, word := range step.Words[1:] {
			compilers[i].Args = append(compilers[i].Args, word.Value)
		}
	}
	// These hold only text and numbers.
	builds, _ := json.Marshal(compilers)
	line, _ := json.Marshal(asked)

	s := start{Paths: box.Paths()}
	step := frameworkOf(r.Tests).report(r.Tests, s)
	// Jest's manual starts it through node, with a flag for ES modules.
	flags := step.Words[:0]
	if at := slices.IndexFunc(step.Words, func(word npm.Word) bool { return jestScript.MatchString(word.Value) }); at > 0 {
		flags, step.Words = step.Words[1:at], step.Words[at:]
	}
	step.Words = slices.Concat(npm.Quoted("node"), flags, npm.Quoted(s.reporter("server.cjs"), nameOf(r.Tests), string(builds)), step.Words[1:])
	program := r.Program(box, npm.Shell(append(slices.Clip(r.CleanUps), step), false))
	program.Env = slices.Concat(program.Env, lang.ReporterEnv(box, lang.RunOptions{}),
		[]string{"MUTBOX_CACHE=" + s.Cache, "MUTBOX_REPORTERS=" + path.Join(s.Tools, "reporters") + "/"})
	if plan.Calls {
		program.Env = append(program.Env, "MUTBOX_CALLS="+path.Join(s.Tools, probedSources))
	}
	if r.kept.trust != reuseNever && nameOf(r.Tests) == "vitest" {
		program.Env = append(program.Env, "MUTBOX_REUSE=1")
	}
	startup := plan.Budgets.Whole
	if len(compilers) > 0 {
		startup = plan.Budgets.Build
	}
	return sandbox.Job{Program: program, Request: line, InPlace: true, Budget: startup, Startup: startup, KeepOutput: plan.Describe}
}
