package reports

import (
	"cmp"
	"maps"
	"slices"
)

// Inputs records the files that a run's verdicts rest on, so that a later command can tell whether they still hold.
// Each map gives a short digest for each path.
type Inputs struct {
	// Globs are the values of --files, which chose the files.
	Globs []string `json:"globs,omitempty"`
	// Code has the sources, the tests, the manifests and the test runners' settings.
	Code map[string]string `json:"code"`
	// Data has the other files that the tests may read.
	Data map[string]string `json:"data,omitempty"`
	// Ignored has those that git ignores. They belong to one checkout, so merged results have nil here.
	Ignored map[string]string `json:"ignored"`
	// Outputs are the files that would be among those, had the run not written them itself.
	Outputs []string `json:"outputs,omitempty"`
}

// shared returns the inputs that all checkouts of a commit have in common.
func (then *Inputs) shared() *Inputs {
	if then == nil {
		return nil
	}
	common := *then
	common.Ignored = nil
	return &common
}

// Has reports whether a file is among them.
func (then *Inputs) Has(name string) bool {
	return then.Code[name]+then.Data[name]+then.Ignored[name] != ""
}

// Edited returns the first file that is in both and has different contents, or "".
func (then *Inputs) Edited(now *Inputs) string {
	return cmp.Or(differing(then, now, func(before, after string) bool { return before != "" && after != "" && before != after })...)
}

// Changed returns the first file that was edited, deleted or added, or "".
func (then *Inputs) Changed(now *Inputs) string { return cmp.Or(then.AllChanged(now)...) }

// AllChanged returns all such files, the code first.
func (then *Inputs) AllChanged(now *Inputs) []string {
	return differing(then, now, func(before, after string) bool { return before != after })
}

// differing returns the paths whose digests differ in a way that counts. A missing file has the digest "".
func differing(then, now *Inputs, counts func(before, after string) bool) (all []string) {
	outputs := slices.Concat(then.Outputs, now.Outputs)
	pairs := [][2]map[string]string{{then.Code, now.Code}, {then.Data, now.Data}}
	if then.Ignored != nil && now.Ignored != nil {
		pairs = append(pairs, [2]map[string]string{then.Ignored, now.Ignored})
	}
	for _, pair := range pairs {
		before, after := pair[0], pair[1]
		names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
		names = slices.DeleteFunc(names, func(name string) bool { return !counts(before[name], after[name]) || slices.Contains(outputs, name) })
		slices.Sort(names)
		all = append(all, slices.Compact(names)...)
	}
	return all
}
