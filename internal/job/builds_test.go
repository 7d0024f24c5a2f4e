package job

import (
	"archive/tar"
	"context"
	"io"
	"testing"

	"mutbox/internal/cache"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

type passingRunner struct{ lang.Runner }

func (passingRunner) Run(context.Context, lang.Box, model.Plan) (model.Outcome, error) {
	return model.Outcome{Kind: model.Passed}, nil
}

// A packingBox answers each job with an archive of this size.
type packingBox struct {
	lang.Box
	size int
}

func (packingBox) Paths() sandbox.Paths { return sandbox.Paths{} }

func (b packingBox) Run(_ context.Context, job sandbox.Job) (sandbox.Result, error) {
	_, err := job.Stdout.Write(make([]byte, b.size))
	return sandbox.Result{Ending: sandbox.Exited}, err
}

func buildsOf(t *testing.T, root, environment string) cache.Builds {
	t.Helper()
	noFiles := func(func(*tar.Header, io.Reader) error) error { return nil }
	state, err := cache.Describe(cache.Suite{Surroundings: map[string]string{"": environment}, EachFile: noFiles})
	testkit.Must(t, err)
	return state.Builds(root)
}

func TestOnlyABoxThatHasRunNoMutantGivesTheBuildCache(t *testing.T) {
	traced := model.Plan{Describe: true, Trace: true}
	for name, test := range map[string]struct {
		plans  []model.Plan
		reused bool
		size   int
		saves  bool
	}{
		"a baseline":          {[]model.Plan{traced}, false, 1, true},
		"after a mutant":      {[]model.Plan{{Mutant: &model.Mutant{}}, traced}, false, 1, false},
		"after a group":       {[]model.Plan{{Files: map[string][]byte{"a": nil}}, traced}, false, 1, false},
		"in a later turn":     {[]model.Plan{traced}, true, 1, false},
		"too large a one too": {[]model.Plan{traced}, false, cache.MaxBuildsSize + 1, false},
	} {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		t.Setenv("HOME", t.TempDir())
		root := t.TempDir()
		s := &suite{Suite: &lang.Suite{BuildCache: "builds"}, reused: test.reused}
		s.useBuilds(buildsOf(t, root, "old"), sandbox.Limits{})
		runner := s.savingBuilds(passingRunner{})
		for _, plan := range test.plans {
			_, err := runner.Run(t.Context(), packingBox{size: test.size}, plan)
			testkit.Must(t, err)
		}
		if saved := buildsOf(t, root, "old").Load() != nil; saved != test.saves {
			t.Errorf("%s: saved: %v", name, saved)
		}
		if buildsOf(t, t.TempDir(), "old").Load() != nil || buildsOf(t, root, "new").Load() != nil {
			t.Errorf("%s: another project or environment gets the archive", name)
		}
		if testkit.Must(t, cache.RemoveBuilds(root)); buildsOf(t, root, "old").Load() != nil {
			t.Errorf("%s: it is not removed", name)
		}
	}
}
