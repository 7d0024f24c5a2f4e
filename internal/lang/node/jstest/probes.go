package jstest

import (
	"fmt"
	"slices"
	"sort"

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
	statements map[*mutators.Source]probedFile
}

type probedFile struct {
	first int
	spans [][2]int
	// showsLoad is false if the file had no place for its last probe.
	showsLoad bool
}

// newProbes instruments the sources.
func newProbes(targets []project.Target) *Probes {
	p, next := &Probes{map[string][]byte{}, map[*mutators.Source]probedFile{}}, 0
	for _, target := range targets {
		source := target.Source
		spans := source.Statements()
		var probes []mutators.Mutant
		for i, span := range spans {
			probes = append(probes, mutators.Mutant{Start: span[0], End: span[0], Replacement: fmt.Sprintf(probeFormat, next+i)})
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
		next += len(spans) + 1
	}
	return p
}

// A codeMap adds what the traced baseline has shown.
type codeMap struct {
	*Probes
	isolated, wholeIsCheap, wholeOnly bool
	// inServer says that the tests run in the process that outlives them, where an earlier run may stand in for a mutant.
	inServer bool
	// load has the probes that ran outside the test files.
	load []model.Probe
}

// Refusal is nil: tests that load another copy reach no probe, and the plain path then says so.
func (codeMap) Refusal() error { return nil }

// Site is the innermost statement around a mutant, or else the loading of its file.
func (c codeMap) Site(m *model.Mutant) model.Site {
	file := c.statements[m.Source]
	at := sort.Search(len(file.spans), func(i int) bool { return file.spans[i][0] > m.Start }) - 1
	for at >= 0 && file.spans[at][1] < m.End {
		at--
	}
	if at < 0 {
		at = len(file.spans)
	}
	probe := model.Probe(file.first + at)
	// A file that the framework itself loads, as for a global set-up, stays as it was first seen.
	_, stays := slices.BinarySearch(c.load, model.Probe(file.first+len(file.spans)))
	return model.Site{
		Runs: []model.Span{{First: probe, Last: probe}}, Unswitchable: c.isolated && stays || !file.showsLoad,
		Unproven: c.inServer, WholeIsCheap: c.wholeIsCheap, WholeOnly: c.wholeOnly,
	}
}
