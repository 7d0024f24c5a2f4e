package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

// A Shard is the report of one part of a run, under the name of its file.
type Shard struct {
	Name string
	*Report
}

// Merge joins the shards of one run, in whatever order they come.
func Merge(shards []Shard) (*Report, error) {
	ordered, err := inShardOrder(shards)
	if err != nil {
		return nil, err
	}
	whole, first := New(), ordered[0].Mutbox
	run := whole.Mutbox
	run.Version, run.Scope, run.Setup, run.Command, run.Folder = first.Version, first.Scope, first.Setup, first.Command, first.Folder
	run.Scope.Shard, run.Project, run.Date = "", first.Project, first.Date
	run.Inputs, run.Gone = first.Inputs.shared(), first.Gone
	for _, shard := range ordered {
		run.add(shard.Mutbox)
		run.Untrusted = run.Untrusted || shard.Mutbox.Untrusted
		whole.AddTests(shard.TestFiles)
		for path, file := range shard.Files {
			if whole.Files[path] == nil {
				whole.Files[path] = &File{Language: file.Language, Source: file.Source}
			}
			whole.Files[path].Mutants = append(whole.Files[path].Mutants, file.Mutants...)
		}
	}
	for _, file := range whole.Files {
		slices.SortStableFunc(file.Mutants, func(a, b Mutant) int { return a.Location.Start.compare(b.Location.Start) })
	}
	whole.TakeBackFlakyKills()
	whole.Finish()
	return whole, nil
}

// add adds a shard's totals and findings. Shards run at the same time, so the run took as long as the slowest.
func (r *Run) add(shard *Run) {
	r.Seconds, r.Verified, r.Changed = max(r.Seconds, shard.Seconds), r.Verified+shard.Verified, r.Changed+shard.Changed
	r.Setup = cmp.Or(r.Setup, shard.Setup)
	r.AddFindings(shard)
}

// inShardOrder sorts the shards by number. It refuses them unless they are all the parts of one run.
func inShardOrder(shards []Shard) ([]Shard, error) {
	byNumber, total := map[int]Shard{}, 0
	for _, shard := range shards {
		var number, count int
		if _, err := fmt.Sscanf(shard.run().Scope.Shard, "%d/%d", &number, &count); err != nil || number < 1 || number > count || shard.run().Scope.Mixed {
			return nil, fault.Refuse("%s is not the report of a shard", shard.Name).WithHint("mutbox run --shard 1/2 --report json=FILE writes one")
		}
		first, run := shards[0], shard.Mutbox
		differing := cmp.Or(first.Mutbox.Inputs.shared(), &Inputs{}).Changed(cmp.Or(run.Inputs, &Inputs{}))
		switch other, repeated := byNumber[number]; {
		case total != 0 && count != total:
			return nil, fault.Refuse("%s is shard %s, and %s is shard %s", first.Name, first.Mutbox.Scope.Shard, shard.Name, run.Scope.Shard).WithHint("give every shard the same count")
		case run.Sources != first.Mutbox.Sources || !slices.Equal(run.Command, first.Mutbox.Command) || run.Scope.CoveredOnly != first.Mutbox.Scope.CoveredOnly:
			return nil, fault.Refuse("%s and %s are from different sources or settings", first.Name, shard.Name).
				WithHint("run every shard on the same commit, with the same scope, test command and release of mutbox")
		case differing != "":
			return nil, fault.Refuse("%s and %s are from different sources: %s differs", first.Name, shard.Name, differing).
				WithHint("run every shard on the same commit, and have git ignore the files that a job makes")
		case repeated:
			return nil, fault.Refuse("%s and %s are both shard %s", other.Name, shard.Name, run.Scope.Shard).WithHint("give each shard once")
		}
		byNumber[number], total = shard, count
	}
	const mostNamed = 10
	var ordered []Shard
	var missing []string
	for number := 1; number <= total && len(missing) < mostNamed; number++ {
		if shard, found := byNumber[number]; found {
			ordered = append(ordered, shard)
		} else {
			missing = append(missing, fmt.Sprintf("%d/%d", number, total))
		}
	}
	if len(missing) > 0 || total == 0 {
		return nil, fault.Refuse("%d of the shards are missing: %s", total-len(byNumber), strings.Join(missing, ", ")).WithHint("give the report of every shard")
	}
	return ordered, nil
}
