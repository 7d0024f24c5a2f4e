package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/fault"
	"mutbox/mutators"
	"mutbox/reports"
)

// A Target is a file with at least one mutant.
type Target struct {
	Source  *mutators.Source
	Mutants []mutators.Mutant
}

// Mutants makes the mutants in scope, sorted by file. Only a diff or a shard may select none.
// The notices are returned with a refusal too, as they may explain it.
func (t *Tree) Mutants(ctx context.Context, options *Options) ([]Target, []string, error) {
	var (
		targets []Target
		notices []string
	)
	// One large file takes seconds, and a signal does not wait for it. The work that is left behind has its own Tree.
	own, done := *t, make(chan error, 1)
	go func() {
		var err error
		targets, notices, err = own.mutants(ctx, options)
		done <- err
	}()
	select {
	case err := <-done:
		*t = own
		return targets, notices, err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (t *Tree) mutants(ctx context.Context, options *Options) (targets []Target, notices []string, err error) {
	operators, err := mutators.Select(options.Operators, options.SkipOperators)
	if err != nil {
		return nil, nil, err
	}
	noise, err := mutators.SelectNoise(options.Noise)
	if err != nil {
		return nil, nil, err
	}
	files, notices, err := t.inScope(options)
	if err != nil {
		return nil, nil, err
	}
	chooser, err := t.newChooser(options)
	if err != nil {
		return nil, notices, err
	}
	targets = make([]Target, len(files))
	said, skipped, gaps := make([][]string, len(files)), make([]error, len(files)), make([][]mutators.Gap, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range files {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			notice := func(line int, text string) { said[i] = append(said[i], fmt.Sprintf("%s:%d: %s", name, line, text)) }
			if chooser.base != nil {
				if raw, err := t.read(name); err == nil && chooser.base.Holds(name, raw) {
					return nil
				}
			}
			options := mutators.Options{Operators: operators, Noise: noise, NoPragmas: options.NoPragmas, Build: mutators.Build{OS: options.OS()}, Notice: notice}
			options.Gap = func(gap mutators.Gap) { gaps[i] = append(gaps[i], gap) }
			if targets[i], skipped[i] = t.mutate(name, options); skipped[i] != nil {
				said[i] = []string{fmt.Sprintf("%s is skipped: it %v", name, skipped[i])}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	separateIDs(targets)
	var unjudged []reports.Unjudged
	for i := range targets {
		said[i] = append(said[i], chooser.narrow(&targets[i], &gaps[i])...)
		if skipped[i] != nil && !errors.Is(skipped[i], mutators.ErrGenerated) {
			unjudged = append(unjudged, reports.Unjudged{File: files[i], Reason: "it " + skipped[i].Error()})
		}
		for _, gap := range gaps[i] {
			said[i] = append(said[i], fmt.Sprintf("%s:%d-%d is skipped: %s", files[i], gap.FirstLine, gap.LastLine, gap.Reason))
			unjudged = append(unjudged, reports.Unjudged{File: files[i], FirstLine: gap.FirstLine, LastLine: gap.LastLine, Reason: gap.Reason})
		}
	}
	// Mutants that are named are the whole scope.
	if len(options.Mutants) == 0 {
		t.Unjudged = slices.Concat(t.Unjudged, unjudged)
	}
	notices = capNotices(append(notices, slices.Concat(said...)...))
	if err := keepNamed(targets, options.Mutants); err != nil {
		return nil, notices, err
	}
	if options.Choice.Samples() {
		t.Sample = keepSample(targets, options.Choice)
	}
	isEmpty := func(target Target) bool { return len(target.Mutants) == 0 }
	targets = slices.DeleteFunc(targets, isEmpty)
	if len(targets) == 0 && (chooser.base == nil || len(files) == 0) {
		return nil, notices, t.nothingToMutate(options, len(files))
	}
	if options.Choice.Shards > 0 {
		t.Sources = t.sourcesDigest(options, targets)
		keepShard(targets, options.Choice)
	}
	return slices.DeleteFunc(targets, isEmpty), notices, nil
}

func (t *Tree) read(name string) ([]byte, error) {
	if raw, planted := t.planted[name]; planted {
		return raw, nil
	}
	if cause := t.unreadable[name]; cause != nil {
		return nil, cause
	}
	return readFile(t.Root, name, mutators.MaxFileSize)
}

func (t *Tree) mutate(name string, how mutators.Options) (Target, error) {
	if !utf8.ValidString(name) {
		return Target{}, errors.New("has a name that is not UTF-8")
	}
	raw, err := t.read(name)
	if err != nil {
		return Target{}, fmt.Errorf("cannot be read (%w)", fault.Cause(err))
	}
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return Target{}, err
	}
	for _, l := range t.layouts {
		if l.BuildOf != nil && slices.Contains(l.Languages, source.Language) {
			system := how.Build.OS
			how.Build = l.BuildOf(name)
			how.Build.OS = cmp.Or(how.Build.OS, system)
		}
	}
	mutants, err := mutators.Mutate(source, how)
	if err != nil {
		return Target{}, err
	}
	return Target{source, mutants}, nil
}

func (t *Tree) nothingToMutate(options *Options, files int) error {
	switch {
	case files > 0:
		return fault.Refuse("nothing to mutate: no file in scope gives a mutant").
			WithHint("mend any file that was skipped, or widen the paths, --operators, --function or --skip-lines")
	case len(options.Paths)+len(options.Mutate)+len(options.Ignore)+len(options.Extensions)+len(options.Files)+len(options.Languages)+len(options.Cwd) > 0:
		return fault.Refuse("nothing to mutate: no source file is in scope").
			WithHint("check the paths, --mutate, --ignore, --extensions, --lang, --cwd and --files; globs start at the project's folder")
	}
	return fault.Refuse("nothing to mutate: found no production code in %s", t.Root).
		WithHint("run mutbox in the project's folder, or name the code, as in `mutbox run lib/`")
}

// separateIDs hashes again an ID that is taken: short hashes do collide among 100,000 mutants.
func separateIDs(targets []Target) {
	taken := map[string]bool{}
	for _, target := range targets {
		for i := range target.Mutants {
			id := &target.Mutants[i].ID
			for taken[*id] {
				sum := sha256.Sum256([]byte(*id + target.Source.Path))
				*id = hex.EncodeToString(sum[:])[:len(*id)]
			}
			taken[*id] = true
		}
	}
}

// keepNamed applies --mutant, where a unique prefix stands for an ID.
func keepNamed(targets []Target, prefixes []string) error {
	if len(prefixes) == 0 {
		return nil
	}
	var ids []string
	for _, target := range targets {
		for _, mutant := range target.Mutants {
			ids = append(ids, mutant.ID)
		}
	}
	slices.Sort(ids)
	wanted := map[string]bool{}
	for _, given := range prefixes {
		prefix := strings.ToLower(given)
		at, _ := slices.BinarySearch(ids, prefix)
		fits := func(i int) bool { return i < len(ids) && strings.HasPrefix(ids[i], prefix) }
		if !fits(at) {
			return fault.Refuse("no mutant in scope has the ID %q", given).
				WithHint("`mutbox list` shows the IDs; one changes when its own code does")
		}
		if fits(at + 1) {
			return fault.Refuse("the ID %q fits several mutants, such as %s and %s", given, ids[at], ids[at+1]).
				WithHint("give more of it")
		}
		wanted[ids[at]] = true
	}
	keep(targets, wanted)
	return nil
}

// Outline returns a report in which every mutant is Pending or Ignored, in the order of Target.Mutants.
func Outline(targets []Target) *reports.Report {
	report := reports.New()
	for _, target := range targets {
		source := target.Source
		position := func(offset int) reports.Position {
			line, column := source.Position(offset)
			return reports.Position{Line: line, Column: column}
		}
		file := &reports.File{Language: string(source.Language), Source: source.Text, Mutants: make([]reports.Mutant, len(target.Mutants))}
		for i, m := range target.Mutants {
			status := reports.Pending
			if m.Ignored != "" {
				status = reports.Ignored
			}
			file.Mutants[i] = reports.Mutant{
				ID: m.ID, MutatorName: m.Operator, Replacement: m.Replacement,
				Location: reports.Location{Start: position(m.Start), End: position(m.End)},
				Status:   status, StatusReason: m.Ignored,
				Mutbox: &reports.Details{Function: m.Function, Pattern: m.Pattern, MutatedPattern: m.MutatedPattern},
			}
		}
		report.Files[source.Path] = file
	}
	return report
}
