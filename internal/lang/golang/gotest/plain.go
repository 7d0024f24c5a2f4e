package gotest

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

// Uninstalled matches what go says of a module that is not in its cache.
var Uninstalled = regexp.MustCompile(`.*(module lookup disabled by GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|no required module provides).*`)

// skipIfKnown drops its first argument before Go 1.20. Only the box knows which release an image has.
const skipIfKnown = `case $(go env GOVERSION). in . | go1.1?.*) shift ;; esac; exec go test "$@"`

// Test starts go test. name is what the report calls it.
func (c Command) Test(name string, inner *InnerTests) func(lang.Box, lang.RunOptions) lang.Launch {
	return func(_ lang.Box, asked lang.RunOptions) lang.Launch {
		if inner.found.Load() {
			asked.Stop, asked.Skip = false, nil
		}
		argv := []string{"go", "test"}
		if pattern := skipPattern(asked); pattern != "" {
			argv = []string{"sh", "-c", skipIfKnown, "sh", "-skip=" + pattern}
		}
		if argv = append(argv, compilers, "-json", "-count=1", "-vet=off"); asked.Stop {
			argv = append(argv, "-failfast")
		}
		reader, packages := newReader(name), c.Packages
		if len(asked.Within) > 0 {
			packages = asked.Within
		}
		return lang.Launch{
			Argv: slices.Concat(argv, c.BuildFlags, c.TestFlags, packages), EachLine: reader.add,
			Read: func(sandbox.Result) lang.RunReport {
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
func skipPattern(asked lang.RunOptions) string {
	counting := map[string]int{}
	for _, test := range asked.Known {
		counting[test.Name]++
	}
	for _, test := range asked.Skip {
		counting[test.Name]--
	}
	var names []string
	for _, test := range asked.Skip {
		if counting[test.Name] == 0 {
			names = append(names, regexp.QuoteMeta(test.Name))
		}
	}
	if pattern := "^(" + strings.Join(names, "|") + ")$"; len(names) > 0 && len(pattern) < maxPattern {
		return pattern
	}
	return ""
}
