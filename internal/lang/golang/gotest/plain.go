package gotest

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/sandbox"
)

// Uninstalled matches what go says of a module that is not in its cache.
var Uninstalled = regexp.MustCompile(`.*(module lookup disabled by GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|no required module provides).*`)

// skipIfKnown drops its first argument before Go 1.20. Only the box knows which release an image has.
const skipIfKnown = `case $(go env GOVERSION). in . | go1.1?.*) shift ;; esac; exec go test "$@"`

// Test starts go test. name is the toolchain's.
func (c Command) Test(name string, inner *InnerTests) func(runner.Box, command.Wish) command.Launch {
	return func(_ runner.Box, wish command.Wish) command.Launch {
		if inner.found.Load() {
			wish.Stop, wish.Skip = false, nil
		}
		argv := []string{"go", "test"}
		if pattern := skipPattern(wish); pattern != "" {
			argv = []string{"sh", "-c", skipIfKnown, "sh", "-skip=" + pattern}
		}
		if argv = append(argv, compilers, "-json", "-count=1", "-vet=off"); wish.Stop {
			argv = append(argv, "-failfast")
		}
		reader := newReader(name + ", go test")
		lines := &command.Lines{Each: reader.add}
		return command.Launch{
			Argv: slices.Concat(argv, c.BuildFlags, c.TestFlags, c.Packages), Output: lines,
			Read: func(sandbox.Result) command.Account {
				lines.Flush()
				inner.notice(reader)
				return reader.finish()
			},
		}
	}
}

// maxPattern keeps an argument within what the kernel takes.
const maxPattern = 100_000

// skipPattern keeps a test that panics from hiding the others. It holds in every package, so it has no name that a
// test which counts has too.
func skipPattern(wish command.Wish) string {
	counting := map[string]int{}
	for _, test := range wish.Known {
		counting[test.Name]++
	}
	for _, test := range wish.Skip {
		counting[test.Name]--
	}
	var names []string
	for _, test := range wish.Skip {
		if counting[test.Name] == 0 {
			names = append(names, regexp.QuoteMeta(test.Name))
		}
	}
	if pattern := "^(" + strings.Join(names, "|") + ")$"; len(names) > 0 && len(pattern) < maxPattern {
		return pattern
	}
	return ""
}
