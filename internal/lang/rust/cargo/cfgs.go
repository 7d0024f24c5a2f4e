package cargo

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// cfgsFile is where the compiler's wrapper notes, for each of its starts, the crate's folder and its cfgs.
const cfgsFile = "rust-cfgs"

// A Runner also finds the mutants behind a cfg that only the build can decide, such as one from a build script.
type Runner struct {
	*lang.PlainRunner
	suite   *lang.Suite
	unbuilt Unbuilt
}

// Unbuilt takes the cfgs of each crate by its folder, and returns the IDs of the suite's mutants that they leave out.
type Unbuilt func(s *lang.Suite, cfgs map[string]map[string]bool) map[string]bool

// New serves a suite whose command is plainly cargo test.
func New(unbuilt Unbuilt) lang.NewRunner {
	return func(s *lang.Suite) lang.Runner {
		call, known := Recognise(s.Command)
		if !known {
			return nil
		}
		// With the user's own build step, the tests may be built in a way that mutbox does not see.
		if s.Plain.Test = call.Test(s.Runtime); s.Project.Options.Build != "" {
			return s.Plain
		}
		s.Units = units
		return &Runner{s.Plain, s, unbuilt}
	}
}

// Run adds Outcome.Unbuilt to a baseline.
func (r *Runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	outcome, err := r.PlainRunner.Run(ctx, box, plan)
	if err != nil || !plan.Describe || !outcome.Finished {
		return outcome, err
	}
	var noted []string
	job := sandbox.Job{Program: r.Program(box, []string{"cat", path.Join(box.Paths().Cache, cfgsFile)}), Budget: plan.Budgets.Build}
	result, err := lang.RunByLine(ctx, box, job, func(line []byte) { noted = append(noted, strings.TrimSuffix(string(line), "\n")) })
	if err == nil && lang.ByEnding(result).Kind == model.Passed {
		cfgs := readCfgs(box.Paths().Root, noted)
		outcome.Unbuilt = func() map[string]bool { return r.unbuilt(r.suite, cfgs) }
	}
	return outcome, err
}

// readCfgs marks a cfg true if every build of its crate had it, and false if only some did.
func readCfgs(root string, lines []string) map[string]map[string]bool {
	crates := map[string]map[string]bool{}
	for _, line := range lines {
		fields := strings.Split(line, "\t")
		dir, err := filepath.Rel(root, fields[0])
		if err != nil {
			continue
		}
		before, cfgs := crates[dir], map[string]bool{}
		for name := range before {
			cfgs[name] = false
		}
		for _, name := range fields[1:] {
			name = strings.ReplaceAll(name, " ", "")
			cfgs[name] = before == nil || before[name]
		}
		crates[dir] = cfgs
	}
	return crates
}
