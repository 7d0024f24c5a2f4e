package cargo

import (
	"path"

	"mutbox/sandbox"
)

// Tests that may start cargo keep the plain path's target folder on the switched path too, and may run a binary from it
// without building that. This file sees to it that they never find an earlier mutant there.

// unmutatedMark names a file that exists while that folder holds a build of the unmutated source.
func (s *session) unmutatedMark() string {
	return path.Join(s.inCache(switchedFolder), "plain-is-unmutated")
}

// notePlainBuild must come before each run on the plain path.
func (s *session) notePlainBuild() error {
	if s.switches == nil || !s.switches.Builds || len(s.plan.Files) == 0 {
		return nil
	}
	_, err := s.box.Run(s.ctx, s.tool("rm", "-f", s.unmutatedMark()))
	return err
}

// renewPlainBuild returns the step that comes before each run on the switched path.
func (s *session) renewPlainBuild() *sandbox.Program {
	return new(s.script("folders.sh", append([]string{"build-once", s.unmutatedMark()}, s.call.Build()...)...).Program)
}
