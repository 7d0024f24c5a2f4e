package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mutbox/internal/testkit"
	"mutbox/mutators"
	"mutbox/reports"
)

func TestBadFilesAreSkippedWithANotice(t *testing.T) {
	options := plant(t, "good.py huge.py", map[string]string{"broken.py": "def f(:\n", "empty.py": ""})
	testkit.Must(t, os.Truncate(filepath.Join(options.Root, "huge.py"), mutators.MaxFileSize+1))
	targets, notices, err := scan(t, options).Mutants(t.Context(), options)
	testkit.Must(t, err)
	if len(targets) != 1 || targets[0].Source.Path != "good.py" {
		t.Errorf("got %v", targets)
	}
	testkit.WantNotices(t, notices, "broken.py is skipped: it does not parse", "huge.py is skipped: it cannot be read (larger than 2MiB)")

	options.Paths = []string{"broken.py"}
	_, notices, err = scan(t, options).Mutants(t.Context(), options)
	testkit.WantRefusal(t, err, "nothing to mutate")
	testkit.WantNotices(t, notices, "broken.py is skipped: it does not parse")
}

func TestProjectWithoutCodeIsRefused(t *testing.T) {
	options := plant(t, "tests/test_a.py", nil)
	_, _, err := scan(t, options).Mutants(t.Context(), options)
	testkit.WantRefusal(t, err, "no production code")
}

func TestMutantsStopWhenCancelled(t *testing.T) {
	options := plant(t, "a.py", nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := scan(t, options).Mutants(ctx, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMutantFlag(t *testing.T) {
	options := plant(t, "a.py", map[string]string{"b.py": strings.Repeat("y = a + 1\n", 20)})
	tree := scan(t, options)
	all, _, err := tree.Mutants(t.Context(), options)
	testkit.Must(t, err)
	id := all[1].Mutants[3].ID
	options.Mutants = []string{strings.ToUpper(id[:6])}
	targets, _, err := tree.Mutants(t.Context(), options)
	testkit.Must(t, err)
	if len(targets) != 1 || len(targets[0].Mutants) != 1 || targets[0].Mutants[0].ID != id {
		t.Errorf("got %v, want only %s", targets, id)
	}
	for prefix, words := range map[string]string{"zz": "no mutant in scope", "": "fits several"} {
		options.Mutants = []string{prefix}
		_, _, err = tree.Mutants(t.Context(), options)
		testkit.WantRefusal(t, err, words)
	}
}

func TestIDsBecomeUniqueAndTheFirstKeepsItsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SliceOf(rapid.SliceOf(rapid.StringMatching(`0000000[0-7]`))).Draw(t, "ids")
		var targets []Target
		for i, ids := range files {
			target := Target{Source: &mutators.Source{Path: fmt.Sprint(i)}}
			for _, id := range ids {
				target.Mutants = append(target.Mutants, mutators.Mutant{ID: id})
			}
			targets = append(targets, target)
		}
		separateIDs(targets)
		seen := map[string]bool{}
		for i, ids := range files {
			for j, old := range ids {
				id := targets[i].Mutants[j].ID
				if seen[id] || len(id) != len(old) || !seen[old] && id != old {
					t.Fatalf("%s became %s", old, id)
				}
				seen[id] = true
			}
		}
	})
}

func TestOutline(t *testing.T) {
	const text = "def f(a):\r\n    return '😀', a < a\r\nz = f < f  # pragma: no mutate\r\n"
	options := plant(t, "", map[string]string{"my code/é.py": "\ufeff" + text})
	options.Operators = []string{"boundary"}
	targets, _, err := scan(t, options).Mutants(t.Context(), options)
	testkit.Must(t, err)
	file := Outline(targets).Files["my code/é.py"]
	if file.Source != text || file.Language != "python" || len(file.Mutants) != 2 {
		t.Fatalf("got %+v", file)
	}
	pending, ignored := file.Mutants[0], file.Mutants[1]
	if start := pending.Location.Start; pending.Status != reports.Pending || pending.Mutbox.Function != "f" || start != (reports.Position{Line: 2, Column: 20}) {
		t.Errorf("got %+v", pending)
	}
	if ignored.Status != reports.Ignored || ignored.StatusReason == "" {
		t.Errorf("got %+v", ignored)
	}
}
