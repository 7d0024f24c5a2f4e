package cargo

import (
	"path"
	"path/filepath"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// cfgsFile is where the compiler's wrapper notes, for each of its starts, the crate's folder and its cfgs.
const cfgsFile = "rust-cfgs"

// Unbuilt takes the cfgs of each crate by its folder, and returns the IDs of the suite's mutants that they leave out.
type Unbuilt func(s *lang.Suite, cfgs map[string]map[string]bool) map[string]bool

// findUnbuilt adds to a baseline the mutants behind a cfg that only the build can decide, such as one from a build script.
func (s *session) findUnbuilt(baseline *model.Outcome) error {
	var noted []string
	job := s.tool("cat", path.Join(s.box.Paths().Cache, cfgsFile))
	result, err := lang.RunByLine(s.ctx, s.box, job, func(line []byte) { noted = append(noted, strings.TrimSuffix(string(line), "\n")) })
	if err == nil && succeeded(result) {
		cfgs := readCfgs(s.box.Paths().Root, noted)
		baseline.Unbuilt = func() map[string]bool { return s.unbuilt(s.suite, cfgs) }
	}
	return err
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
