package project

import (
	"slices"

	"mutbox/mutators"
)

// RustUnbuilt returns the IDs of the mutants that the compiler does not see, now that a build has shown which cfgs
// the build scripts and the flags set. cfgs holds those of each crate by its folder.
func (t *Tree) RustUnbuilt(options *Options, cfgs map[string]map[string]bool, targets []Target) map[string]bool {
	known := *t
	known.Notices, known.rustCfgs = nil, cfgs
	built := builtRust(&known, options, t.rustFiles)
	unbuilt := map[string]bool{}
	for _, target := range targets {
		if target.Source.Language != mutators.Rust {
			continue
		}
		isBuilt := slices.Contains(built, target.Source.Path)
		leavesOut := mutators.RustLeavesOut(target.Source, known.buildOf(target.Source.Path))
		for _, m := range target.Mutants {
			if !isBuilt || leavesOut(m) {
				unbuilt[m.ID] = true
			}
		}
	}
	return unbuilt
}
