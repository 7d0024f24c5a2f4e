package e2e

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/reports"
)

var cacheEdits = flag.Int("cache-edits", 4, "how many random edits the cache's test makes")

// Each edit swaps two texts in a file of testdata/verdicts/cached, and changes some verdict.
var edits = [][3]string{
	{"shop.py", "return min(n, 1000)", "return min(n, 7)"},
	{"shop.py", "return abs(n)", "return 0"},
	{"shop.py", "LIMIT = 10", "LIMIT = 11"},
	{"conftest.py", "return 3", "return 4"},
	{"age.txt", "18", "40"},
	{"test_shop.py", "assert shop.double(4) == 8", "shop.double(4)"},
	{"test_shop.py", "# room for a test", "def test_added():\n    assert shop.is_cheap(4) and not shop.is_cheap(5)"},
	{"pytest.ini", "addopts = -q", "addopts = -k 'not double'"},
}

func TestACachedRunGivesTheVerdictsOfAFreshOne(t *testing.T) {
	t.Parallel()
	testkit.Python312(t)
	s := newSample(t, "cached", t.TempDir())
	run := func(args ...string) *reports.Report {
		report, _ := s.judge(append(args, "--operators", "boundary,arithmetic")...)
		return report
	}
	run("--no-cache=false")
	random, reused := rand.New(rand.NewPCG(7, 7)), 0
	for order := []int{}; *cacheEdits > 0; *cacheEdits, order = *cacheEdits-1, order[1:] {
		if len(order) == 0 {
			order = random.Perm(len(edits))
		}
		edit := edits[order[0]]
		name := filepath.Join(s.folder, edit[0])
		text, err := os.ReadFile(name)
		s.check(err)
		s.check(os.WriteFile(name, []byte(strings.NewReplacer(edit[1], edit[2], edit[2], edit[1]).Replace(string(text))), 0o644))
		fresh := run().All()
		for i, cached := range run("--no-cache=false").All() {
			if cached.Status != fresh[i].Status {
				t.Errorf("after the edit %q: %s, want %s", edit, verdictLine(cached), fresh[i].Status)
			}
			if cached.Mutbox.Cached {
				reused++
			}
		}
	}
	if reused == 0 {
		t.Error("no verdict outlived an edit")
	}
}
