package cargo

import (
	"context"
	"errors"
	"path"
	"strings"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/rustswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A Runner has the switched path too: test programs that hold all mutants, and start anew for each.
type Runner struct {
	*lang.PlainRunner
	suite        *lang.Suite
	call         Command
	unbuilt      Unbuilt
	dependencies *dependencies

	// switches is nil if the command rules them out.
	switches  *rustswitch.Program
	selection selection
	// hasBuildScript says that a build may write files into the project, which the tests then need.
	hasBuildScript bool

	// The traced baseline sets these, before any other switched plan.
	built *build
	tests map[string]*test
	calls *callMap
	// hasLargeStacks says that the tests get those, because the copies have made some frame too large for the usual one.
	hasLargeStacks bool
	// writesFiles says that a test writes into the project, the home folder or the temporary folder.
	writesFiles bool

	// lacksDeferred says that the second build has failed.
	lacksDeferred atomic.Bool
}

// A session is one plan in its box.
type session struct {
	*Runner
	ctx  context.Context
	box  lang.Box
	plan model.Plan
	// deferred says that the mutant is in the second build.
	deferred bool
}

// New serves a suite whose command is plainly cargo test. If it cannot switch mutants, a notice says why.
func New(unbuilt Unbuilt) lang.NewRunner {
	return func(s *lang.Suite) lang.Runner {
		sayWhy := func(why error) {
			s.Notices = append(s.Notices, why.Error()+", so each Rust mutant needs a build of its own")
		}
		call, known := Recognise(s.Command)
		if !known {
			sayWhy(errors.New("the test command is not cargo test"))
			return nil
		}
		// With the user's own build step, the tests may be built in a way that mutbox does not see.
		if s.Plain.Test = call.Test(s.Runtime); s.Project.Options.Build != "" {
			sayWhy(errors.New("--build is given"))
			return s.Plain
		}
		s.Units = unitsOf(s.Project.Tree)
		r := &Runner{PlainRunner: s.Plain, suite: s, call: call, unbuilt: unbuilt, dependencies: newDependencies(s)}
		var err error
		if r.selection, err = call.selection(); err != nil {
			sayWhy(err)
			return r
		}
		s.Derived = []string{switchedFolder}
		r.readSource()
		return r
	}
}

func (r *Runner) readSource() {
	r.switches = rustswitch.NewProgram()
	for _, target := range r.suite.Targets {
		r.switches.Add(target.Source, target.Mutants)
	}
	tree := r.suite.Project.Tree
	for _, name := range tree.Files {
		switch {
		case path.Ext(name) == ".rs":
			isBuildScript := path.Base(name) == "build.rs"
			r.switches.Read(tree.Text(name), isBuildScript)
			r.hasBuildScript = r.hasBuildScript || isBuildScript
		case path.Base(name) == "Cargo.toml":
			r.hasBuildScript = r.hasBuildScript || strings.Contains(strings.ReplaceAll(tree.Text(name), " ", ""), "build=\"")
		}
	}
}

// Abilities has at most the mode Fresh, since a test program starts anew with its mutant on.
func (r *Runner) Abilities() model.Abilities {
	if r.switches == nil {
		return model.Abilities{}
	}
	return model.Abilities{Modes: []model.Mode{model.Fresh}}
}

// Run runs a plan. It first gives the box whatever it lacks of the dependencies and the test programs.
func (r *Runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	s := &session{Runner: r, ctx: ctx, box: box, plan: plan}
	switch {
	case plan.Mode == model.Plain:
		return s.runPlain()
	case plan.Describe:
		return s.survey()
	}
	trial := trial{traced: plan.Trace, keepGoing: plan.KeepGoing}
	if plan.Mutant != nil {
		found := r.switches.Switch(plan.Mutant.ID)
		if trial.mutant, s.deferred = found.Number, found.Deferred; trial.mutant == 0 || s.deferred && r.lacksDeferred.Load() {
			return model.Outcome{Kind: model.Inconclusive, Reason: "this mutant cannot be switched"}, nil
		}
	}
	trial.notesCalls = plan.Mutant != nil && r.calls != nil
	run, err := s.run(trial, r.starts(plan))
	if trial.notesCalls {
		run.Calls = r.calls.ofRun(run, r.switches.Switch(plan.Mutant.ID).Entry)
	}
	return run.Outcome, err
}

const noNamedTests = "the test programs name no tests"

func (s *session) runPlain() (model.Outcome, error) {
	prepared, err := s.provideDependencies()
	if err != nil {
		return model.Outcome{}, err
	}
	if err := s.notePlainBuild(); err != nil {
		return model.Outcome{}, err
	}
	outcome, err := s.PlainRunner.Run(s.ctx, s.box, s.plan)
	outcome.Built = sandbox.Budget{CPU: outcome.Built.CPU + prepared.CPU, Wall: outcome.Built.Wall + prepared.Wall}
	if err == nil && s.plan.Describe && outcome.Finished {
		if s.switches != nil && outcome.Runner == "" && len(outcome.Tests) == 0 {
			outcome.Unswitchable = noNamedTests
		}
		err = s.findUnbuilt(&outcome)
	}
	return outcome, err
}
