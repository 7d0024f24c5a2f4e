package cache_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
)

func TestOnlyTheTestsThatMayUseAPatternCanSeeItsSurvivor(t *testing.T) {
	const all = "all"
	for name, test := range map[string]struct{ file, old, with, want string }{
		"no other code":             {"shop.py", "", "", "ta"},
		"a test":                    {"test_b.py", "tb=1", "tb=WORD", "ta tb"},
		"a test's file":             {"test_b.py", "shop", "WORD", "ta tb"},
		"a look-up in its own file": {"shop.py", "g=2", "g=getattr", "ta tb"},
		"a look-up in its module":   {"test_b.py", "tb=1", "tb=getattr(shop)", "ta tb"},
		"a look-up elsewhere":       {"test_b.py", "tb=1", "tb=getattr(till)", "ta"},
		"a look-up in a subclass":   {"test_b.py", "tb=1", "class Till(Shop)\ntb=getattr(self)", "ta tb"},
		"a function at load":        {"shop.py", "setup=4", "setup=WORD", all},
		"the top level":             {"shop.py", "os", "WORD", all},
		"only a library":            {"shop.py", "f=WORD", "f=1", all},
	} {
		p, folder := newProject(), newFolder(t)
		p.replace("shop.py", "f=1", "let WORD\nf=WORD")
		p.replace(test.file, test.old, test.with)
		r := p.open(t, folder)
		r.judge("h", model.Survived, "ta")
		r.save()
		p.files["test_c.py"] = "tc=1\n"
		r = p.open(t, folder)
		got, readers := all, r.Offers([]*model.Mutant{mutant("h")}, r.opened())["h"].Readers
		if readers != nil {
			got = strings.Join(slices.Sorted(maps.Keys(readers)), " ")
		}
		if got != test.want {
			t.Errorf("with %s, its readers are %q", name, got)
		}
	}
}
