package cache

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheQuickSearchForListingsMissesNone(t *testing.T) {
	parts := strings.Split("listdir|scandir|iterdir|rglob|globSync|globby|read_dir|readdirSync|opendir|os.walk|filepath.Walk|WalkDir::new|walk_packages|"+
		"iter_modules|glob.sync|fg.async|Dir[|Dir.entries|Find.find|(|(|<|\n|\n| |\r\n|x|.", "|")
	random, matched := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		code := ""
		for range 4 {
			code += parts[random.IntN(len(parts))]
		}
		if listsFolder.MatchString(code) {
			if matched++; !mayList(code) {
				t.Errorf("it misses %q", code)
			}
		}
	}
	if matched == 0 || mayList("direct(global)\n") {
		t.Errorf("%d texts list a folder, and one that does not is taken to: %v", matched, mayList("direct(global)\n"))
	}
}
