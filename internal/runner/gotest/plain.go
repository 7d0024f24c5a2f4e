package gotest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/sandbox"
)

// Uninstalled matches what go says of a module that is not in its cache.
var Uninstalled = regexp.MustCompile(`.*(module lookup disabled by GOPROXY=off|missing go\.sum entry|updates to go\.mod needed|no required module provides).*`)

// Test starts go test. name is the toolchain's.
func (c Command) Test(name string) func(runner.Box, command.Wish) command.Launch {
	return func(_ runner.Box, wish command.Wish) command.Launch {
		argv := []string{"go", "test", compilers, "-json", "-count=1", "-vet=off"}
		if wish.Stop {
			argv = append(argv, "-failfast")
		}
		if pattern := skipPattern(wish); pattern != "" {
			argv = append(argv, "-skip="+pattern)
		}
		reader := &reader{account: command.Account{Runner: name + ", go test"}, said: map[key]string{}, failed: map[string]bool{}}
		lines := &command.Lines{Each: reader.add}
		return command.Launch{
			Argv: slices.Concat(argv, c.BuildFlags, c.TestFlags, c.Packages), Output: lines,
			Read: func(sandbox.Result) command.Account {
				lines.Flush()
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

// A key names a top-level test, or without one a package.
type key struct{ pkg, test string }

type reader struct {
	account command.Account
	log     command.Log
	// said has the first telling line of each test that has not ended.
	said    map[key]string
	running []key
	// failed has the packages in which a test has.
	failed map[string]bool
}

var (
	statuses = map[string]runner.Status{"pass": runner.TestPassed, "fail": runner.TestFailed, "skip": runner.TestSkipped}
	framing  = regexp.MustCompile(`^\s*(=== |--- |(PASS|FAIL|ok)\b|$)`)
)

func (r *reader) add(line []byte) {
	var e struct{ Action, Package, Test, Output, FailedBuild string }
	if json.Unmarshal(line, &e) != nil {
		r.log.Add(line)
		return
	}
	r.log.Add([]byte(e.Output))
	top, _, isSubtest := strings.Cut(e.Test, "/")
	at := key{e.Package, top}
	status, ends := statuses[e.Action]
	switch {
	case e.FailedBuild != "" || e.Test == "" && strings.HasSuffix(e.Output, " [build failed]\n"):
		r.account.Rejection = runner.Gist(r.log.Bytes())
	case e.Action == "output":
		if (r.said[at] == "" || strings.HasPrefix(e.Output, "panic: ")) && !framing.MatchString(e.Output) {
			r.said[at] = runner.FirstLine(e.Output)
		}
	case isSubtest:
	case e.Action == "run":
		r.running = append(r.running, at)
	case ends && top != "":
		r.end(at, status)
	case status == runner.TestFailed:
		// The binary died. That is the doing of a test only if no other ran beside it.
		if left := slices.DeleteFunc(slices.Clone(r.running), func(k key) bool { return k.pkg != at.pkg }); len(left) == 1 {
			r.end(left[0], status)
		}
		r.running = slices.DeleteFunc(r.running, func(k key) bool { return k.pkg == at.pkg })
		if !r.failed[at.pkg] {
			r.account.Fault = cmp.Or(r.account.Fault, r.said[at], runner.Gist(r.log.Bytes()))
		}
	}
}

func (r *reader) end(at key, status runner.Status) {
	message := r.said[at]
	if status == runner.TestPassed {
		message = ""
	}
	r.account.Add(at.pkg, at.test, status, message)
	r.failed[at.pkg] = r.failed[at.pkg] || status == runner.TestFailed
	r.running = slices.DeleteFunc(r.running, func(k key) bool { return k == at })
	delete(r.said, at)
}

func (r *reader) finish() command.Account {
	if len(r.running) == 1 {
		r.account.Running = r.account.NextID(r.running[0].pkg, r.running[0].test)
	}
	r.account.Output = r.log.Bytes()
	return r.account
}
