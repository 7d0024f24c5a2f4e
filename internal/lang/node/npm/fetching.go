package npm

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
)

// versioned matches a package with a version or a range, as npx takes it.
var versioned = regexp.MustCompile(`^(@?[^@]+)@.+`)

// withoutNpx drops npx and its kin from before a program, and the version after the program's name.
func withoutNpx(step Step) (_ Step, found bool) {
	words := step.Words[1:]
	switch program := step.program(); {
	case program == "npx" || program == "pnpx":
	case slices.Contains(managers, program) && len(words) > 0 && words[0].Value == "dlx", program == "npm" && len(words) > 0 && words[0].Value == "exec":
		words = words[1:]
	default:
		return step, false
	}
	for len(words) > 0 && strings.HasPrefix(words[0].Value, "-") {
		switch option := words[0].Value; {
		case (option == "-p" || option == "--package") && len(words) > 1:
			words = words[2:]
		case slices.Contains([]string{"-y", "--yes", "--no", "--no-install", "--quiet", "-q", "--"}, option), strings.HasPrefix(option, "--package="):
			words = words[1:]
		default:
			return step, false
		}
	}
	if len(words) == 0 {
		return step, false
	}
	if step.program() == "npm" && len(words) > 1 && words[1].Value == "--" {
		words = slices.Delete(slices.Clone(words), 1, 2)
	}
	if match := versioned.FindStringSubmatch(words[0].Value); match != nil {
		words = slices.Concat(Quoted(match[1]), words[1:])
	}
	step.Words = words
	step.downloads = !step.HasProgram(words[0].Value) && !slices.Contains(wrapped, step.program())
	return step, true
}

// HasProgram reports whether a program comes with the dependencies of the package, or of one around it.
func (p *Package) HasProgram(name string) bool {
	for dir := range paths.Upwards(p.Dir) {
		around, _ := p.project.Package(dir)
		_, err := os.Lstat(filepath.Join(p.project.tree.Root, dir, "node_modules/.bin", filepath.Base(name)))
		if err == nil || around != nil && slices.Contains(around.Needs(), name) {
			return true
		}
	}
	return false
}

// Programs returns the names of the programs that the steps look for on PATH, and that no dependency provides.
func (plan *Plan) Programs() (names []string) {
	for _, step := range plan.all {
		if name := step.program(); name != "" && !slices.Contains(names, name) && !step.HasProgram(name) {
			names = append(names, name)
		}
	}
	return names
}
