package rust

import (
	"path"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// unbuiltMutants returns the IDs of the mutants that the compiler does not see, now that a build has shown which cfgs
// the build scripts and the flags set. cfgs holds those of each crate by its folder.
func unbuiltMutants(s *lang.Suite, cfgs map[string]map[string]bool) map[string]bool {
	known := *s.Project.Tree
	known.Notices = nil // The scan has given them.
	build := &cargoBuild{cfgs: cfgs}
	built := build.files(&known, s.Project.Options, project.Filter(known.SourceFiles, func(name string) bool { return path.Ext(name) == ".rs" }))
	unbuilt := map[string]bool{}
	for _, target := range s.Targets {
		isBuilt := slices.Contains(built, target.Source.Path)
		leavesOut := mutators.RustLeavesOut(target.Source, build.of(target.Source.Path))
		for _, m := range target.Mutants {
			if !isBuilt || leavesOut(m) {
				unbuilt[m.ID] = true
			}
		}
	}
	return unbuilt
}
