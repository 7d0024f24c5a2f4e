package cargo

import (
	"embed"
	"path"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/rustswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

//go:embed scripts
var scripts embed.FS

// These are folders in a box's cache. The first has the switched build, and the second the built dependencies.
const (
	switchedFolder     = "rust-switched"
	dependenciesFolder = "rust-dependencies"
)

func addScripts(s *lang.Suite) {
	for name, text := range lang.Embedded(scripts) {
		s.Overlay[path.Join("rust", path.Base(name))] = text
	}
	s.Overlay["rust/switch.rs"] = rustswitch.Runtime
}

func scriptIn(box lang.Box, name string) string { return path.Join(box.Paths().Tools, "rust", name) }

// markIn splits a line with which a script speaks, and returns "" for any other.
func markIn(line string) (mark, value string) {
	if text, isMark := strings.CutPrefix(line, "\x1e"); isMark {
		mark, value, _ = strings.Cut(text, " ")
	}
	return mark, value
}

func (s *session) inCache(folder string) string { return path.Join(s.box.Paths().Cache, folder) }

// tool returns a job that has the time of a build.
func (s *session) tool(argv ...string) sandbox.Job {
	budget := s.plan.Budgets.Build
	return sandbox.Job{Program: s.Program(s.box, argv), Budget: budget, BuildBudget: budget}
}

func (s *session) script(name string, args ...string) sandbox.Job {
	return s.tool(append([]string{"sh", scriptIn(s.box, name)}, args...)...)
}

func succeeded(result sandbox.Result) bool { return lang.ByEnding(result).Kind == model.Passed }

// pack returns what an action of folders.sh prints, or nil if that fails.
func (s *session) pack(input []byte, args ...string) (*lang.Archive, error) {
	job := s.script("folders.sh", args...)
	job.Input = input
	return lang.Pack(s.ctx, s.box, job)
}

// unpack hands an archive to an action of folders.sh, and reports whether that has worked.
func (s *session) unpack(packed *lang.Archive, args ...string) (bool, error) {
	return packed.Unpack(s.ctx, s.box, s.script("folders.sh", args...))
}
