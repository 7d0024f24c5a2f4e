package gotest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/gotest"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

func TestACommandIsTakenApart(t *testing.T) {
	got, known := gotest.Recognise(strings.Fields("/usr/bin/go test -race --tags slow -v -count 3 -run=TestA -short ./a ./b/..."))
	want := gotest.Command{BuildFlags: []string{"-race", "-tags=slow"}, TestFlags: []string{"-run=TestA", "-short"}, Packages: []string{"./a", "./b/..."}}
	if !known || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, want %+v", got, known, want)
	}
	if build := strings.Join(got.Build(), " "); !strings.HasSuffix(build, " -race -tags=slow ./a ./b/...") || strings.Contains(build, "-short") {
		t.Errorf("the build is %s", build)
	}
}

func TestACommandWithAnythingUnknownIsLeftAlone(t *testing.T) {
	for _, command := range []string{"", "go", "go vet ./...", "make test", "go test -tags", "go test -exec sudo", "go test ./... -args -update"} {
		if _, known := gotest.Recognise(strings.Fields(command)); known {
			t.Errorf("%q was recognised", command)
		}
	}
}

func TestFlagsThatRepeatTestsOrChooseSubtestsRuleOutTheSwitch(t *testing.T) {
	for flags, want := range map[string]bool{"": true, "-run TestA -skip TestB/x": true, "-run TestA/x": false, "-cpu 1,2": false} {
		if command, _ := gotest.Recognise(strings.Fields("go test " + flags)); command.CanSwitch() != want {
			t.Errorf("with %q, CanSwitch is %v", flags, !want)
		}
	}
}

func launch(inner *gotest.InnerTests, options lang.RunOptions) lang.Launch {
	return gotest.Command{}.Test("go", inner)(nil, options)
}

func skipFlag(argv []string) string {
	for _, word := range argv {
		if pattern, is := strings.CutPrefix(word, "-skip="); is {
			return pattern
		}
	}
	return ""
}

// -skip takes names and no packages, so a name may be skipped only if no test of that name counts.
func TestSkippingNeverHidesATestThatCounts(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		var options lang.RunOptions
		counts := map[string]bool{}
		for _, pkg := range []string{"p", "q"} {
			for _, name := range []string{"TestA", "TestAB", "TestB"} {
				test := model.Test{ID: pkg + "::" + name, Name: name, File: pkg}
				if options.Known = append(options.Known, test); random.IntN(2) == 0 {
					options.Skip = append(options.Skip, test)
				} else {
					counts[name] = true
				}
			}
		}
		pattern := skipFlag(launch(&gotest.InnerTests{}, options).Argv)
		for _, test := range options.Known {
			if skipped := pattern != "" && regexp.MustCompile(pattern).MatchString(test.Name); skipped == counts[test.Name] {
				t.Fatalf("seed %d: -skip=%s is wrong for %s, with %v to skip", seed, pattern, test.Name, options.Skip)
			}
		}
	}
}

// jsonLine turns "ACTION PACKAGE TEST OUTPUT" into a line of go test -json. A - stands for no test.
func jsonLine(event string) []byte {
	parts := append(strings.SplitN(event, " ", 4), "")
	fields := map[string]string{"Action": parts[0], "Package": parts[1], "Test": strings.TrimPrefix(parts[2], "-")}
	if parts[3] != "" {
		fields["Output"] = parts[3] + "\n"
	}
	line, _ := json.Marshal(fields)
	return append(line, '\n')
}

// read feeds events to a launch.
func read(t *testing.T, inner *gotest.InnerTests, events ...string) lang.RunReport {
	t.Helper()
	started := launch(inner, lang.RunOptions{})
	for _, event := range events {
		started.EachLine(jsonLine(event))
	}
	return started.Read(sandbox.Result{})
}

func TestASuiteWithInnerTestsAlwaysRunsWhole(t *testing.T) {
	flaky := []model.Test{{Name: "TestFlaky"}}
	var none, inSource, inOutput gotest.InnerTests
	none.Search("func TestMain(m *testing.M) { m.Run() }")
	inSource.Search("ok := testing.RunTests(match, tests)")
	read(t, &inOutput, "run p TestOuter", "run p TestInner", "fail p TestInner", "pass p TestOuter")
	for name, inner := range map[string]*gotest.InnerTests{"none": &none, "in the source": &inSource, "in the output": &inOutput} {
		argv := launch(inner, lang.RunOptions{Stop: true, Skip: flaky, Known: flaky}).Argv
		if mayCut := name == "none"; slices.Contains(argv, "-failfast") != mayCut || (skipFlag(argv) != "") != mayCut {
			t.Errorf("%s: %q", name, argv)
		}
	}
}

func TestWhatARunsEventsMean(t *testing.T) {
	for name, test := range map[string]struct {
		events                    []string
		failures                  []string
		running, fault, rejection string
	}{
		"a subtest fails its parent": {
			events:   []string{"run p TestA", "run p TestA/x", "output p TestA/x wrong", "output p TestA/x more", "fail p TestA/x", "fail p TestA", "fail p -"},
			failures: []string{"p::TestA wrong"},
		},
		"a test ends the program": {
			events:   []string{"run p TestA", "output p TestA chatter", "output p TestA panic: boom", "fail p -"},
			failures: []string{"p::TestA panic: boom"},
		},
		"one of two parallel tests ends it": {
			events: []string{"run p TestA", "pause p TestA", "run p TestB", "output p - panic: boom", "fail p -"},
			fault:  "panic: boom",
		},
		"TestMain fails":    {events: []string{"run p TestA", "pass p TestA", "output p - leaked", "fail p -"}, fault: "leaked"},
		"a test never ends": {events: []string{"run p TestA", "pass p TestA", "run p TestB"}, running: "p::TestB"},
		"two never end":     {events: []string{"run p TestA", "run q TestB"}},
		"the build fails":   {events: []string{"output p - FAIL p [build failed]"}, rejection: "FAIL p [build failed]"},
	} {
		got := read(t, &gotest.InnerTests{}, test.events...)
		var failures []string
		for _, result := range got.Results {
			if result.Status == model.TestFailed {
				failures = append(failures, result.Test+" "+result.Message)
			}
		}
		if !slices.Equal(failures, test.failures) || got.Running != test.running || got.Fault != test.fault || got.Rejection != test.rejection {
			t.Errorf("%s: got the failures %q, running %q, fault %q, rejection %q", name, failures, got.Running, got.Fault, got.Rejection)
		}
	}
}

func TestInterleavedPackagesKeepTheirOwnResults(t *testing.T) {
	statuses := map[string]model.Status{"pass": model.TestPassed, "fail": model.TestFailed, "skip": model.TestSkipped}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 2))
		streams, want := make([][]string, 3), map[string]model.Result{}
		for pkg := range streams {
			for number := range 1 + random.IntN(4) {
				test, action := fmt.Sprintf("p%d Test%d", pkg, number), []string{"pass", "fail", "skip"}[random.IntN(3)]
				streams[pkg] = append(streams[pkg], "run "+test, "output "+test+" from "+test, action+" "+test)
				result := model.Result{Test: strings.Replace(test, " ", "::", 1), Status: statuses[action]}
				if action != "pass" {
					result.Message = "from " + test
				}
				want[result.Test] = result
			}
		}
		var events []string
		for len(streams) > 0 {
			next := random.IntN(len(streams))
			events, streams[next] = append(events, streams[next][0]), streams[next][1:]
			streams = slices.DeleteFunc(streams, func(stream []string) bool { return len(stream) == 0 })
		}
		got := read(t, &gotest.InnerTests{}, events...).Results
		if len(got) != len(want) || slices.ContainsFunc(got, func(result model.Result) bool { return result != want[result.Test] }) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
