package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mutbox/mutators"
)

// keepShard deals the mutants out in the order of the text. Neighbours cost about the same, so the shards do too.
func keepShard(targets []Target, choice Choice) {
	chosen, dealt := map[string]bool{}, map[bool]int{}
	for _, target := range targets {
		inOrder := slices.SortedFunc(slices.Values(target.Mutants), func(a, b mutators.Mutant) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.ID, b.ID))
		})
		for _, m := range inOrder {
			costsNothing := m.Ignored != ""
			chosen[m.ID] = dealt[costsNothing]%choice.Shards == choice.Shard-1
			dealt[costsNothing]++
		}
	}
	keep(targets, chosen)
}

// sourcesDigest stands for the mutants, the code, the tests and how they run. Other files, such as a log, may differ between machines.
func (t *Tree) sourcesDigest(options *Options, targets []Target) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q %q %q\n", options.PytestArgs, options.TestsDirs, options.Build, options.TypeChecker, options.Cwd)
	names := Filter(t.SourceFiles, t.IsSettings)
	for _, l := range t.layouts {
		names = append(names, l.files...)
	}
	for _, name := range names {
		raw, _ := t.read(name) // one that cannot be read gets a notice where it matters
		_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256([]byte(strings.ReplaceAll(string(raw), "\r\n", "\n"))))
	}
	for _, target := range targets {
		for _, m := range target.Mutants {
			_, _ = fmt.Fprintln(hash, m.ID, m.Ignored)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
