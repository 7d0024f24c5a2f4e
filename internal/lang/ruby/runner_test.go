package ruby

import (
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestOnlyACommandThatEndsWithItsTestsIsServed(t *testing.T) {
	for command, served := range map[string]bool{
		"rspec spec/unit": true, "bundle exec rake test": true, "env CI=1 bin/rails test": true, "/usr/bin/ruby3.1 -Itest a.rb": true,
		"make test": false, "sh -c rspec": false, "bundle exec cucumber": false, "bundle exec": false, "env": false,
	} {
		argv := strings.Fields(command)
		suite := (&lang.Project{Options: &project.Options{Command: argv}}).NewSuite(&lang.Toolchain{}, ".", argv)
		if obstacle := obstacleIn(suite); (obstacle == "") != served {
			t.Errorf("%s: got %q", command, obstacle)
		}
	}
}

func TestARequestInterpolatesNothing(t *testing.T) {
	if got, want := string(asRuby([]byte(`{"text":"#{a} \\#$b"}`))), `{"text":"\u0023{a} \\\u0023$b"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATestThatRunsInTwoProcessesHasTwoIDs(t *testing.T) {
	const start = "runner \"minitest\"\n" + `test {"id":"a","name":"A"}` + "\nstart a\n"
	report, err := shim.Parse([]byte(start + "end a passed\n" + start + `fail {"test":"a","message":"no"}` + "\n"))
	testkit.Must(t, err)
	run := runReportOf(report)
	if want := (model.Result{Test: "a(2)", Status: model.TestFailed, Message: "no"}); report.Processes != 2 || run.Running != "" || run.Results[1] != want || run.Tests[1].Name != "A" {
		t.Errorf("got %+v from %d processes", run, report.Processes)
	}
}
