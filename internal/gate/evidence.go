package gate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/internal/store"
	"mutbox/mutators"
	"mutbox/reports"
)

// Evidence is a report, with what is needed to decide whether it can be believed.
//
// One rule holds for every command: a gate passes only if all code in scope was judged, on today's sources, by
// verdicts that can be trusted. refusal is that rule.
type Evidence struct {
	*reports.Report
	Origin Origin
	// Root is the project's folder, which Standing and Merged results are compared with.
	Root string
	// AcceptedList is the path of the gate's own list, which is no input of the tests.
	AcceptedList string
	// ShapesResults knows the keys of the configuration that count in that comparison.
	ShapesResults func(key string) bool
}

// An Origin says where a report comes from.
type Origin int

const (
	// Given is a report that this very command made, or that the user named with --from.
	Given Origin = iota
	// Standing is the report in .mutbox/.
	Standing
	// Merged is a report that was joined from shards. The folder that they are joined in need not be a checkout.
	Merged
)

const runAgain = "mutbox run judges today's sources"

// refusal says why the evidence can pass no gate, or returns nil.
func (e Evidence) refusal() error {
	if e.Origin == Standing && store.ReportIsCommitted(e.Root) {
		return fault.Refuse("the results in %s/ are committed to the repository, so they pass no gate", store.Folder).WithHint(store.UntrackHint)
	}
	if open := e.Counts().Open(); open > 0 {
		return fault.Fail("the results are incomplete, so they pass no gate: no verdict for %d of the mutants", open)
	}
	run := cmp.Or(e.Mutbox, &reports.Run{})
	if run.Scope.Shard != "" {
		return fault.Refuse("this is the report of shard %s, and a shard judges no gate", run.Scope.Shard).WithHint("mutbox merge joins the shards, and judges it")
	}
	changed, err := e.changedFile(run.Inputs)
	switch {
	case err != nil:
		return err
	case changed != "" && e.Origin == Merged:
		return fault.Refuse("the results pass no gate: %s has changed since the run", changed).
			WithHint("merge on the shards' commit, and have git ignore the files that a job makes")
	case changed != "":
		return fault.Refuse("the results pass no gate: %s has changed since the run", changed).WithHint(runAgain)
	case run.Outdated != "":
		return fault.Refuse("the results pass no gate: some are from before %s changed", run.Outdated).
			WithHint(runAgain + "; a narrower run judges its own scope if you give it the rules")
	case len(run.Unjudged) > 0:
		return refuseUnjudged(run.Unjudged)
	}
	return nil
}

// changedFile returns a file of the project that is not what the run saw, or "".
func (e Evidence) changedFile(then *reports.Inputs) (string, error) {
	if e.Origin == Given {
		return "", nil
	}
	if then == nil {
		return e.changedSource(), nil
	}
	tree, err := all.Scan(&project.Options{Root: e.Root, Files: then.Globs})
	switch {
	case e.Origin == Merged && err != nil:
		return "", nil // No checkout is needed to merge.
	case err != nil:
		return "", err
	}
	now := tree.Inputs(then.Globs, func(name string) bool { return filepath.Join(e.Root, name) == e.AcceptedList }, e.ShapesResults)
	if e.Origin == Merged && !isCheckout(then, tree.Code) {
		return then.Edited(now), nil
	}
	return then.Changed(now), nil
}

// isCheckout reports whether a folder has any of the production code that the shards had.
func isCheckout(then *reports.Inputs, code []string) bool {
	return slices.ContainsFunc(code, func(name string) bool { return then.Code[name] != "" })
}

// changedSource serves a report that records no inputs, and so knows only the files that it has mutants in.
func (e Evidence) changedSource() string {
	lines := strings.NewReplacer("\r\n", "\n")
	for _, name := range slices.Sorted(maps.Keys(e.Files)) {
		raw, err := project.ReadSource(e.Root, name)
		if err != nil && e.Origin == Merged {
			continue
		}
		if source, undecoded := mutators.Decode(name, raw); err != nil || undecoded != nil || lines.Replace(source.Text) != lines.Replace(e.Files[name].Source) {
			return name
		}
	}
	return ""
}

func refuseUnjudged(unjudged []reports.Unjudged) error {
	first, others := unjudged[0], ""
	if rest := len(unjudged) - 1; rest > 0 {
		others = fmt.Sprintf("; the report lists %d more", rest)
	}
	return fault.Refuse("the gate cannot judge %s, which is in scope: %s%s", first.Place(), first.Reason, others).
		WithHint("mend that, or leave the code out of the run with --ignore or --lang")
}
