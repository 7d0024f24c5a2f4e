// Package gotest runs go test, and reads what it prints. On the plain path (plain.go) it calls go test for each mutant.
// On the switched path (switched.go) it builds the test programs once, with all mutants in them, and starts those itself.
package gotest

import (
	"path"
	"slices"
	"strings"
)

// A Command is a call of go test, taken apart.
type Command struct {
	// BuildFlags change what is compiled, and TestFlags how it runs. Each is one word.
	BuildFlags, TestFlags, Packages []string
}

var (
	buildSwitches = []string{"race", "trimpath", "msan", "asan"}
	buildValues   = []string{"tags", "mod", "gcflags", "ldflags"}
	testSwitches  = []string{"short"}
	testValues    = []string{"run", "skip", "timeout", "parallel", "cpu"}
	// The rest only shape the output or a coverage report, or are set here.
	idleSwitches = []string{"v", "json", "cover", "failfast", "fullpath"}
	idleValues   = []string{"count", "vet", "p", "coverprofile", "covermode", "coverpkg"}
)

// Recognise takes apart a command that is plainly go test, with flags that are all known.
func Recognise(argv []string) (command Command, ok bool) {
	if len(argv) < 2 || path.Base(argv[0]) != "go" || argv[1] != "test" {
		return command, false
	}
	for rest := argv[2:]; len(rest) > 0; rest = rest[1:] {
		if !strings.HasPrefix(rest[0], "-") {
			command.Packages = append(command.Packages, rest[0])
			continue
		}
		flag := "-" + strings.TrimLeft(rest[0], "-")
		name, _, hasValue := strings.Cut(flag[1:], "=")
		if !hasValue && slices.Contains(slices.Concat(buildValues, testValues, idleValues), name) {
			if rest = rest[1:]; len(rest) == 0 {
				return command, false
			}
			flag += "=" + rest[0]
		}
		switch {
		case slices.Contains(buildSwitches, name) || slices.Contains(buildValues, name):
			command.BuildFlags = append(command.BuildFlags, flag)
		case slices.Contains(testSwitches, name) || slices.Contains(testValues, name):
			command.TestFlags = append(command.TestFlags, flag)
		case !slices.Contains(idleSwitches, name) && !slices.Contains(idleValues, name):
			return command, false
		}
	}
	return command, true
}

// compilers bounds the processes of one worker's build, whatever the machine's size.
const compilers = "-p=4"

// Build compiles the packages and their tests, and links nothing.
func (c Command) Build() []string {
	return slices.Concat([]string{"go", "list", compilers, "-export", "-test", "-f={{/* only the errors matter */}}"}, c.BuildFlags, c.Packages)
}
