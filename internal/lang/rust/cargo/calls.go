package cargo

import (
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A callMap turns probes into the names of functions, for the cache.
type callMap struct {
	byEntry map[model.Probe]string
	// unseen has the functions whose calls no probe shows, and so may matter to any test.
	unseen []string
}

// newCallMap needs the build, which takes the probes out of each function that it rejects.
func (r *Runner) newCallMap(sourceUsers []string) *callMap {
	calls, tree := &callMap{byEntry: map[model.Probe]string{}}, r.suite.Project.Tree
	if len(sourceUsers) > 0 || r.switches.Builds || r.switches.EmbedsSource || r.built.hasUnseenExample {
		calls.unseen = append(calls.unseen, model.UnseenCall)
	}
	entries := r.switches.Entries()
	for _, name := range tree.Code {
		file := lang.ReadOutline(name, []byte(tree.Text(name)))
		if file == nil {
			continue
		}
		for _, f := range functionsOf(file) {
			if entry, probed := entries[name][f.Body]; probed {
				calls.byEntry[entry] = f.Name
			} else {
				calls.unseen = append(calls.unseen, f.Name)
			}
		}
	}
	return calls
}

func (c *callMap) nameAt(probe model.Probe) string { return c.byEntry[probe] }

func (c *callMap) ofBaseline(traced model.Outcome) *model.Calls {
	return lang.CallsAt(traced.Load, traced.Traces, c.nameAt, c.unseen)
}

// ofRun takes a run with a mutant, whose function starts at a probe. No trace shows which test of a process made a call.
// So a survivor rests on all of them, and a kill on those of its failing run.
func (c *callMap) ofRun(ran run, entry model.Probe) *model.Calls {
	var probes []model.Probe
	for _, p := range ran.processes {
		probes = union(probes, p.probes)
	}
	if ran.Kind == model.Passed {
		return lang.CallsAt(probes, nil, c.nameAt, c.unseen)
	} else if !slices.Contains(probes, entry) {
		return nil // the trace is lost
	}
	return lang.CallsAt(nil, map[string]model.Trace{ran.Test: {Probes: probes}}, c.nameAt, c.unseen)
}
