package interpreter

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxPins bounds the versions taken from one .python-version.
const maxPins = 32

var digits = regexp.MustCompile(`\d+`)

func (d *detector) pyenvRoot() string { return d.userDir("PYENV_ROOT", ".pyenv") }

// pinned finds the Python that the project's .python-version asks for, as pyenv or uv would.
func (d *detector) pinned() []string {
	pins := pinsIn(text(filepath.Join(d.tree.Root, ".python-version")))
	if len(pins) == 0 || pins[0] == "system" || os.Getenv("PYENV_VERSION") != "" {
		return nil
	}
	var candidates []string
	for _, pin := range pins {
		candidates = slices.Concat(candidates, d.pyenvVersions(pin), d.uvPythons(strings.TrimLeft(strings.TrimPrefix(pin, "cpython"), "-@")))
		if versionRequest.MatchString(pin) {
			candidates = append(candidates, slices.DeleteFunc(d.inPath("python"+versionOf(pin)), func(name string) bool {
				_, err := inspect(name)
				return err != nil
			})...)
		}
	}
	if len(candidates) == 0 {
		d.notice(".python-version asks for %q, which is not installed, so another Python is used", pins[0])
	}
	return candidates
}

func pinsIn(content string) []string {
	var pins []string
	for _, line := range lines(content) {
		if pin := strings.Fields(line)[0]; len(pins) < maxPins {
			pins = append(pins, pin)
		}
	}
	return pins
}

func (d *detector) pyenvVersions(version string) []string {
	return newestFirst(filepath.Join(d.pyenvRoot(), "versions"), version)
}

// behindShim returns the program that a pyenv shim would run, or "".
func (d *detector) behindShim(program string) string {
	shims := filepath.Dir(program)
	if filepath.Base(shims) != "shims" || d.inProject(shims) {
		return ""
	}
	root := filepath.Dir(shims)
	for _, pin := range d.pyenvSelection(root) {
		for _, prefix := range newestFirst(filepath.Join(root, "versions"), pin) {
			if name := filepath.Join(prefix, "bin", filepath.Base(program)); isFile(name) {
				return name
			}
		}
	}
	return ""
}

// pyenvSelection follows pyenv's order: the variable, the nearest .python-version, then the global file.
// A version that is not installed gives way to the next of these.
func (d *detector) pyenvSelection(root string) []string {
	pins := filepath.SplitList(os.Getenv("PYENV_VERSION"))
	for dir := d.tree.Root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		pins = append(pins, pinsIn(text(filepath.Join(dir, ".python-version")))...)
	}
	pins = append(pins, pinsIn(userText(filepath.Join(root, "version")))...)
	if system := slices.Index(pins, "system"); system >= 0 {
		return pins[:system]
	}
	return pins
}

// newestFirst lists the folders in dir that are called name, or continue it as 3.12.1 does 3.12.
// The name is only compared with what dir holds, so it cannot lead out of it.
func newestFirst(dir, name string) []string {
	found := slices.DeleteFunc(matching(dir, "*"), func(entry string) bool {
		rest, ok := strings.CutPrefix(filepath.Base(entry), name)
		return !ok || name == "" || rest != "" && rest[0] != '.' && rest[0] != '-'
	})
	slices.SortStableFunc(found, func(a, b string) int { return slices.Compare(numbersIn(b), numbersIn(a)) })
	if exact := filepath.Join(dir, name); slices.Contains(found, exact) {
		return []string{exact}
	}
	return found
}

func numbersIn(name string) []int {
	var numbers []int
	for _, run := range digits.FindAllString(filepath.Base(name), -1) {
		number, _ := strconv.Atoi(run)
		numbers = append(numbers, number)
	}
	return numbers
}
