// Package cargo runs cargo test, and reads what it prints. On the plain path (plain.go) it calls cargo test for each mutant.
// On the switched path (switched.go) it builds the test programs once, with all mutants in them, and starts those itself.
package cargo

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Uninstalled matches what cargo says of a crate that it has not fetched.
var Uninstalled = regexp.MustCompile(`.*(no matching package named|failed to download|in the offline mode|failed to select a version).*`)

// A Command holds the arguments of cargo test, and those after "--" for the test programs.
type Command struct{ Args, TestArgs []string }

// Recognise takes apart a command that is plainly cargo test.
func Recognise(argv []string) (c Command, ok bool) {
	if len(argv) < 2 || path.Base(argv[0]) != "cargo" || argv[1] != "test" && argv[1] != "t" {
		return c, false
	}
	c.Args = argv[2:]
	if at := slices.Index(c.Args, "--"); at >= 0 {
		c.Args, c.TestArgs = c.Args[:at], c.Args[at:]
	}
	// A quiet run names no tests.
	c.Args = slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-q" || arg == "--quiet" || arg == "--no-fail-fast" })
	return c, true
}

// Build compiles all but the examples in doc comments, which count as tests.
func (c Command) Build() []string {
	args := slices.Clone(c.Args)
	if at := slices.Index(args, "--doc"); at >= 0 {
		args[at] = "--lib"
	}
	return append([]string{"cargo", "test", "--no-run"}, args...)
}

// linkScratch moves CARGO_TARGET_TMPDIR out of the target folder, which stays between mutants.
const linkScratch = `mkdir -p "$CARGO_TARGET_DIR" && ln -sfn "$TMPDIR" "$CARGO_TARGET_DIR/tmp"; exec "$@"`

// Prepare is a box's first build.
func (c Command) Prepare() []string {
	return append([]string{"sh", "-c", linkScratch, "sh"}, c.Build()...)
}

// These are the flags that the switched path cannot serve. It needs its own target folder, messages and runner, on this platform.
var refusedFlags = []string{"--target", "--target-dir", "--message-format", "--no-run", "-v", "-vv", "--verbose", "--color", "-C"}

// These are the flags of a test program that it can serve. The second kind take a value.
var (
	testSwitches = []string{"--ignored", "--include-ignored", "--exclude-should-panic", "--exact", "--nocapture", "--no-capture", "--show-output"}
	testValues   = []string{"--skip", "--test-threads"}
)

// A selection is how the switched path passes on what the user asks of the test programs.
type selection struct {
	// whole has the arguments for all of a program's tests, and chosen those that also hold for some that are named.
	whole, chosen []string
}

// selection returns an error that says why, if the switched path cannot serve the command.
func (c Command) selection() (s selection, err error) {
	for _, arg := range c.Args {
		if name, _, _ := strings.Cut(arg, "="); slices.Contains(refusedFlags, name) {
			return s, fmt.Errorf("the test command has %s", name)
		}
	}
	for rest := c.TestArgs[min(1, len(c.TestArgs)):]; len(rest) > 0; {
		name, _, hasValue := strings.Cut(rest[0], "=")
		words := 1
		if slices.Contains(testValues, name) && !hasValue {
			words = min(2, len(rest))
		}
		switch {
		// One test runs at a time, so that it is known which one hangs or aborts.
		case name == "--test-threads":
		case name == "--skip" || name == "--exact" || !strings.HasPrefix(name, "-"):
			s.whole = append(s.whole, rest[:words]...)
		case slices.Contains(testSwitches, name):
			s.whole, s.chosen = append(s.whole, name), append(s.chosen, name)
		default:
			return s, fmt.Errorf("the test command gives the tests %s", name)
		}
		rest = rest[words:]
	}
	return s, nil
}
