package job

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// Prove judges what a change that adds an untested function would give, in the sandbox's copy only. It leaves the last
// run and the cache alone.
func Prove(ctx context.Context, given *config.Config, ui UI) (*reports.Report, error) {
	cfg := *given
	cfg.Mutants, cfg.Choice = nil, project.Choice{SkipLines: given.Choice.SkipLines}
	j := newJob(&cfg, ui)
	defer j.close()
	if _, err := j.findMutants(ctx); err != nil {
		return nil, err
	}
	// The file with the most mutants is the surest to be compiled and loaded.
	host := slices.MaxFunc(j.targets, func(a, b project.Target) int { return len(a.Mutants) - len(b.Mutants) }).Source
	cfg.Paths, cfg.Choice.Functions = []string{host.Path}, []string{untestedFunctions}
	cfg.Planted = map[string][]byte{host.Path: withUntestedFunction(host)}
	if err := j.open(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	folder, err := lockStore(&cfg)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	results := newResults(j)
	if err := j.judge(ctx, results, pass{rechecking: true}); err != nil {
		return nil, err
	}
	return results.finish(), nil
}

// untestedFunctions is a glob for the name of each dialect's untested function.
const untestedFunctions = "*mutbox*ntested"

// withUntestedFunction returns a file's bytes with a function at its end that no test calls.
func withUntestedFunction(source *mutators.Source) []byte {
	dialect := all.Dialects[slices.IndexFunc(all.Dialects, func(d lang.Dialect) bool { return d.Name == source.Language })]
	edit, _ := source.Adding("\n\n" + dialect.Untested) // with no place for it, the run finds nothing to mutate
	if at := strings.Index(source.Text, dialect.EndOfCode); at >= 0 && dialect.EndOfCode != "" {
		edit.Start, edit.End = at, at
	}
	return source.Apply(edit)
}
