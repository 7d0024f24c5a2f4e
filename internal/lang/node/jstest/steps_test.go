package jstest

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A readOnlyBox fails each job with its complaint, unless the job's writes are redirected.
type readOnlyBox struct {
	lang.Box
	complaint string
}

func (readOnlyBox) Paths() sandbox.Paths { return sandbox.Paths{Tools: "/tools", Home: "/home"} }

func (b readOnlyBox) Run(_ context.Context, job sandbox.Job) (sandbox.Result, error) {
	if lang.Env(job.Program.Env).Get("NODE_OPTIONS") == `--require "/tools/reporters/package-writes.cjs" --own` {
		return sandbox.Result{}, nil
	}
	return sandbox.Result{ExitCode: 1, Output: []byte(b.complaint)}, nil
}

func TestOnlyAWriteInsideAPackageIsRedirected(t *testing.T) {
	for complaint, want := range map[string]bool{
		"Error: EROFS: read-only file system, open '/p/node_modules/a/b'":       true,
		"Error: ENOENT: no such file or directory, mkdir '/p/node_modules/a/b'": true,
		"Error: ENOENT: no such file or directory, open '/p/node_modules/a/b'":  false,
		"Error: EACCES: permission denied, open '/etc/a'":                       false,
	} {
		box := boxWithWrites{readOnlyBox{complaint: complaint}, &atomic.Bool{}}
		result, err := box.Run(t.Context(), sandbox.Job{Program: sandbox.Program{Env: []string{"NODE_OPTIONS=--own"}}})
		if err != nil || (result.ExitCode == 0) != want || box.isNeeded.Load() != want {
			t.Errorf("%q gives status %d, %v", complaint, result.ExitCode, err)
		}
	}
}

func TestAnUnknownStepLeavesTheOthersTheirReporters(t *testing.T) {
	root := testkit.Plant(t, "", map[string]string{"package.json": `{"scripts": {"test": "node --test && node other.js"}}`})
	tree, err := project.Scan(&project.Options{Root: root}, nil)
	testkit.Must(t, err)
	p, err := npm.NewProject(tree).Package(".")
	testkit.Must(t, err)
	plan, err := p.Plan(nil)
	testkit.Must(t, err)
	known, other, _ := strings.Cut(Test(plan.Tests)(readOnlyBox{}, lang.RunOptions{}).Argv[2], "node other.js")
	if !strings.Contains(known, "nodetest.mjs") || strings.Contains(known, "step-failed.cjs") || !strings.Contains(other, "step-failed.cjs") {
		t.Errorf("got %s … %s", known, other)
	}
}
