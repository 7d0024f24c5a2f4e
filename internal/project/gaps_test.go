package project

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/reports"
)

func TestAGapIsRecordedOnlyIfItIsInScope(t *testing.T) {
	const text = "class Cart:\n    def good(a):\n        return a + 1\n\n    def odd(a):\n        return a ?? 1\n\n    def new!(a):\n        return a\n"
	odd := reports.Unjudged{File: "a.py", FirstLine: 5, LastLine: 6, Reason: "the syntax in line 6 is wrong, or unknown to mutbox"}
	header := reports.Unjudged{File: "a.py", FirstLine: 8, LastLine: 9, Reason: "the syntax in line 8 is wrong, or unknown to mutbox"}
	for _, c := range []struct {
		choice Choice
		want   []reports.Unjudged
	}{
		{Choice{}, []reports.Unjudged{odd, header}},
		{Choice{Functions: []string{"good"}}, nil},
		{Choice{Functions: []string{"Cart"}}, []reports.Unjudged{odd, header}},
		{Choice{Functions: []string{"good", "odd"}}, []reports.Unjudged{odd}},
		{Choice{Functions: []string{"good", "Cart.ne*"}}, []reports.Unjudged{header}},
		{Choice{SkipLines: []string{`odd|\?\?|new`}}, []reports.Unjudged{header}},
	} {
		options := plant(t, "", map[string]string{"a.py": text})
		options.Choice = c.choice
		tree := scan(t, options)
		targets, notices, err := tree.Mutants(t.Context(), options)
		testkit.Must(t, err)
		if !slices.Equal(tree.Unjudged, c.want) || len(notices) != len(c.want) {
			t.Errorf("%+v: got %v and the notices %q", c.choice, tree.Unjudged, notices)
		}

		options.Mutants = []string{targets[0].Mutants[0].ID}
		tree = scan(t, options)
		if _, _, err := tree.Mutants(t.Context(), options); err != nil || len(tree.Unjudged) > 0 {
			t.Errorf("with --mutant: got %v and %v", tree.Unjudged, err)
		}
	}
}

func TestASkippedFileIsRecordedUnlessItIsGenerated(t *testing.T) {
	options := plant(t, "good.py", map[string]string{"broken.py": "def f(:\n", "made.py": "# @generated\ndef f(:\n"})
	tree := scan(t, options)
	_, _, err := tree.Mutants(t.Context(), options)
	testkit.Must(t, err)
	if want := []reports.Unjudged{{File: "broken.py", Reason: "it does not parse at line 1"}}; !slices.Equal(tree.Unjudged, want) {
		t.Errorf("got %v", tree.Unjudged)
	}
}

// A stallingContext holds up the first that asks for its error, as a large file would, and is cancelled meanwhile.
type stallingContext struct {
	context.Context //nolint:containedctx // it is one
	stall           func()
	asked           atomic.Bool
}

func (c *stallingContext) Err() error {
	if !c.asked.Swap(true) {
		c.stall()
	}
	return c.Context.Err()
}

func TestMutantsDoesNotWaitForAFileWhenCancelled(t *testing.T) {
	options := plant(t, "a.py", nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stalling := &stallingContext{Context: ctx, stall: func() { cancel(); <-t.Context().Done() }}
	if _, _, err := scan(t, options).Mutants(stalling, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
