package jstest

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/sandbox"
)

// lints are TypeScript's complaints about code whose types are right. A mutant that has only these is a real change.
var lints = []string{
	"6133", "6138", "6192", "6196", "6198", "6199", "6205", // noUnusedLocals and noUnusedParameters
	"7027", "2695", // allowUnreachableCode
	"7028", // allowUnusedLabels
	"7029", // noFallthroughCasesInSwitch
	"7030", // noImplicitReturns
	"2578", // an unused @ts-expect-error
}

// LintError matches the message of tsc for one of them.
var LintError = regexp.MustCompile(`^error TS(` + strings.Join(lints, "|") + `):`)

// ignoredByTSNode is a variable for the tests. They may hide what ts-node says, as when it runs in a child process.
var ignoredByTSNode = "TS_NODE_IGNORE_DIAGNOSTICS=" + strings.Join(lints, ",")

var diagnosticCode = regexp.MustCompile(`TS(\d{4,5}):`)

// hasOnlyLints reports whether the compiler complained, and of nothing but lints.
func hasOnlyLints(said []byte) bool {
	codes := diagnosticCode.FindAllSubmatch(said, -1)
	return len(codes) > 0 && !slices.ContainsFunc(codes, func(code [][]byte) bool { return !slices.Contains(lints, string(code[1])) })
}

var (
	// preamble matches what must stay at the start of a file.
	preamble = regexp.MustCompile(`^\x{feff}?(#!.*\n)?`)
	// checkPragma would undo ours, since the last one counts.
	checkPragma = regexp.MustCompile(`(?m)^([ \t]*///?[ \t]*)@ts-check\b`)
)

// unchecked returns a source in which TypeScript checks nothing. Its types still bind the files that import it.
func unchecked(name string, text []byte) []byte {
	const pragma = "// @ts-nocheck\n"
	text = checkPragma.ReplaceAll(text, []byte("$1@ts-nocheck"))
	if !mutators.IsComponent(name) {
		at := len(preamble.Find(text))
		return slices.Concat(text[:at], []byte(pragma), text[at:])
	}
	component, err := mutators.Decode(name, text)
	if err != nil {
		return text
	}
	var pragmas []mutators.Mutant
	for _, at := range component.ScriptStarts() {
		pragmas = append(pragmas, mutators.Mutant{Start: at, End: at, Replacement: pragma})
	}
	return component.Apply(pragmas...)
}

// A lenientBox runs a job again with its mutated files unchecked, if the compiler had only lints to say against them.
// That serves every tool that calls TypeScript, wherever it takes its options from.
type lenientBox struct{ lang.Box }

func (b lenientBox) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	result, err := b.Box.Run(ctx, job)
	if err != nil || len(job.Files) == 0 || result.Ending != sandbox.Exited || result.ExitCode == 0 ||
		!hasOnlyLints(bytes.Join([][]byte{result.Report, result.Output}, nil)) {
		return result, err
	}
	files := make(map[string][]byte, len(job.Files))
	for name, text := range job.Files {
		files[name] = unchecked(name, text)
	}
	job.Files = files
	return b.Box.Run(ctx, job)
}

// A coldRunner has only the plain path.
type coldRunner struct {
	*lang.PlainRunner
	// settings take the place of the project's files of the same names.
	settings map[string][]byte
	// writesInPackages is set once the tests have tried to.
	writesInPackages *atomic.Bool
	tree             *project.Tree
	steps            []npm.Step
	// obstacle, if set, says why the tests cannot be kept warm.
	obstacle string
}

// adapted returns a box that runs a job again if only the sandbox or a lint made it fail.
func (c coldRunner) adapted(box lang.Box) lang.Box {
	return lenientBox{boxWithWrites{box, c.writesInPackages}}
}

// Run tests a mutant even if a lint of TypeScript rejects it.
func (c coldRunner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	outcome, err := c.PlainRunner.Run(ctx, c.adapted(boxWithSettings{box, c.settings}), plan)
	if plan.Describe {
		outcome.Unswitchable = c.obstacle
	}
	return outcome, err
}
