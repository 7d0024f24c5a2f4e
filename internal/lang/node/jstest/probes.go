package jstest

import (
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// probeFormat does nothing where the tracing is not loaded, as in a child process.
const probeFormat = `globalThis.process&&globalThis.process.mutboxHit&&globalThis.process.mutboxHit(%d);`

// Probes holds the sources with a probe before each statement, for traced runs.
type Probes struct {
	files map[string][]byte
	// statements has each file's statements, sorted by their start. Their probes count up from first, and one more marks the loading of the file.
	// Then comes one at the top of each function, which may have no statement.
	statements map[*mutators.Source]probedFile
	// loads has those last probes.
	loads map[model.Probe]bool
}

type probedFile struct {
	first int
	spans []mutators.Statement
	// showsLoad is false if the file had no place for its last probe.
	showsLoad bool
}

// entry returns the probe at the top of one of the file's functions.
func (f probedFile) entry(function int) model.Probe {
	return model.Probe(f.first + len(f.spans) + 1 + function)
}

// newProbes instruments the sources.
func newProbes(targets []project.Target, loops loopBodies, functions map[*mutators.Source][]probedFunction) *Probes {
	p, next := &Probes{map[string][]byte{}, map[*mutators.Source]probedFile{}, map[model.Probe]bool{}}, 0
	for _, target := range targets {
		source := target.Source
		spans := source.Statements()
		var probes []mutators.Mutant
		for i, f := range functions[source] {
			probes = append(probes, f.startingWith(source, fmt.Sprintf(probeFormat, next+len(spans)+1+i))...)
		}
		// The baseline thus shows that the guards do no harm.
		probes = append(probes, loops.guards(source, nil)...)
		for i, span := range spans {
			probe := fmt.Sprintf(probeFormat, next+i)
			if span.NeedsBraces {
				probe, probes = "{"+probe, append(probes, mutators.Mutant{Start: span.End, End: span.End, Replacement: "}"})
			}
			probes = append(probes, mutators.Mutant{Start: span.Start, End: span.Start, Replacement: probe})
		}
		atLoad, showsLoad := source.Adding(fmt.Sprintf("\n;"+probeFormat+"\n", next+len(spans)))
		if showsLoad {
			probes = append(probes, atLoad)
		}
		text := source.Apply(probes...)
		if source.Language == mutators.TypeScript {
			text = unchecked(source.Path, text)
		}
		p.files[source.Path], p.statements[source] = text, probedFile{next, spans, showsLoad}
		p.loads[model.Probe(next+len(spans))] = true
		next += len(spans) + 1 + len(functions[source])
	}
	return p
}

// inOrder returns the sources in the order of their probes.
func (p *Probes) inOrder() []*mutators.Source {
	return slices.SortedFunc(maps.Keys(p.statements), func(a, b *mutators.Source) int { return p.statements[a].first - p.statements[b].first })
}

// unloaded returns the paths of the sources that a traced run has not loaded.
func (p *Probes) unloaded(traced model.Outcome) map[string]bool {
	hit := map[model.Probe]bool{}
	for _, probe := range traced.Load {
		hit[probe] = true
	}
	for _, trace := range traced.Traces {
		for _, probe := range trace.Probes {
			hit[probe] = true
		}
	}
	paths := map[string]bool{}
	for source, file := range p.statements {
		// A file that throws or returns as it loads never gets to its last probe.
		paths[source.Path] = file.showsLoad
		for i := range len(file.spans) + 1 {
			paths[source.Path] = paths[source.Path] && !hit[model.Probe(file.first+i)]
		}
	}
	return paths
}

// regions cuts each file before and after its functions, so that an edit leaves the names of all other pieces as they are.
func (p *Probes) regions(functions map[*mutators.Source][]probedFunction) (regions []model.Region) {
	for source, file := range p.statements {
		add := func(name string, first, last int) {
			regions = append(regions, model.Region{Span: model.Span{First: model.Probe(file.first + first), Last: model.Probe(file.first + last)}, Name: name, Scope: source.Path})
		}
		start, next := 0, 0
		cutAt := func(end int, name string) {
			first := next
			for next < len(file.spans) && file.spans[next].Start < end {
				next++
			}
			if next > first {
				add(name+"\n"+strings.TrimSpace(source.Text[start:end]), first, next-1)
			}
			start = end
		}
		for _, f := range functions[source] {
			cutAt(f.Body, "before "+f.Name)
			cutAt(f.End, f.Name)
		}
		cutAt(len(source.Text), "the end")
		add("its loading", len(file.spans), len(file.spans))
		for i, f := range functions[source] {
			add("the top of "+f.Name, len(file.spans)+1+i, len(file.spans)+1+i)
		}
	}
	return regions
}

// A codeMap adds what the traced baseline has shown.
type codeMap struct {
	*Probes
	isolated, wholeIsCheap, wholeOnly bool
	// mayInherit says that an earlier run in the same process may stand in for a mutant.
	mayInherit bool
	// typed has the functions of each source, if a tool checks types as it loads a file. It may not check the importers again.
	typed map[*mutators.Source][]probedFunction
	// load has the probes that ran outside the files with tests, and inFramework those of them that ran in no test file at all.
	load, inFramework []model.Probe
	// start is the CPU time of a test file besides its tests. renews says that the baseline started from a kept one, so few mutants are new.
	// compiles says that tsc runs before the tests.
	start            time.Duration
	witnesses        *witnesses
	renews, compiles bool
}

// Refusal is nil: tests that load another copy reach no probe, and the plain path then says so.
func (codeMap) Refusal() error { return nil }

// Site is the innermost statement around a mutant, or else the loading of its file.
func (c codeMap) Site(m *model.Mutant) model.Site {
	file := c.statements[m.Source]
	at := sort.Search(len(file.spans), func(i int) bool { return file.spans[i].Start > m.Start }) - 1
	for at >= 0 && file.spans[at].End < m.End {
		at--
	}
	if at < 0 {
		at = len(file.spans)
	}
	probe := model.Probe(file.first + at)
	// A file that the framework itself loads, as for a global set-up, stays as it was first seen.
	_, stays := slices.BinarySearch(c.inFramework, model.Probe(file.first+len(file.spans)))
	mayBreakTypes := c.typed != nil && m.Source.Language == mutators.TypeScript && !keepsTypes(m, c.typed[m.Source])
	// Only a cold run has the test files that hold no test, and those may still fail to load.
	_, isAtLoad := slices.BinarySearch(c.load, probe)
	isUnproven := c.mayInherit || mayBreakTypes || c.isolated && isAtLoad
	var seenBy map[string]bool
	// A file that imports only types loads nothing, and what runs outside the files belongs to none.
	if c.witnesses != nil && !mayBreakTypes && !stays && !isAtLoad && file.showsLoad {
		seenBy = c.witnesses.of(m)
	}
	// The compiler sees a source that no test loads.
	if c.compiles && len(seenBy) == 0 {
		seenBy = nil
	}
	hasQuickWitnesses := seenBy != nil && !isUnproven && c.witnesses.areQuick(seenBy)
	return model.Site{
		Runs: []model.Span{{First: probe, Last: probe}}, Unswitchable: c.isolated && stays || !file.showsLoad,
		Unproven: isUnproven, WholeIsCheap: c.wholeIsCheap || hasQuickWitnesses, UncoveredIsCheap: c.renews && hasQuickWitnesses, WholeOnly: c.wholeOnly, SeenBy: seenBy,
	}
}
