package jstest

import (
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// Where each test file has a world of its own, one that never enters a function cannot notice its mutants, unless it reads
// their text. So a mutant's whole suite is its witnesses: the files that enter its function or, outside functions, load its source.

// printedName matches a name whose value is turned into text, which for a function is its source.
var printedName = regexp.MustCompile(`([\w$]+)\.toString\(\)|(?:\bString\(|\btoString\.call\(|\$\{)\s*(?:[\w$]+\.)*([\w$]+)\s*[)}]`)

// suiteShare is the part of the suite's time that a survivor may take for itself, since its groups would cost as much.
const suiteShare = 6

// witnesses has sets of test files.
type witnesses struct {
	ofSource   map[*mutators.Source]map[string]bool
	ofFunction map[string]map[string]bool
	// readers may notice any mutant, and are in each of those sets.
	readers   map[string]bool
	functions map[*mutators.Source][]probedFunction
	// times has the CPU time of each test file.
	times map[string]time.Duration
	total time.Duration
}

// findWitnesses returns nil if any file may notice any mutant. results has the times of the tests, and start that of a file besides.
func (r *Runner) findWitnesses(traced model.Outcome, results []model.Result, start time.Duration, reading readers) *witnesses {
	if reading.isAny {
		return nil
	}
	w := &witnesses{
		ofSource: map[*mutators.Source]map[string]bool{}, ofFunction: map[string]map[string]bool{}, readers: maps.Clone(reading.tests),
		functions: r.calls.functions, times: map[string]time.Duration{},
	}
	sources, fileOf := r.Probes.inOrder(), map[string]string{}
	for _, test := range traced.Tests {
		trace := traced.Traces[test.ID]
		if len(trace.Left) > 0 {
			return nil
		}
		fileOf[test.ID], w.times[test.File] = test.File, start
		for _, probe := range trace.Probes {
			after := sort.Search(len(sources), func(i int) bool { return r.Probes.statements[sources[i]].first > int(probe) })
			addTo(w.ofSource, sources[max(after-1, 0)], test.File)
			addTo(w.ofFunction, r.calls.functionAt[probe], test.File)
		}
	}
	for _, result := range results {
		w.times[fileOf[result.Test]] += result.Time.Wall
	}
	for _, took := range w.times {
		w.total += took
	}
	// A mutant may leave a file for such code to find.
	for _, name := range reading.code {
		at := slices.IndexFunc(sources, func(source *mutators.Source) bool { return source.Path == name })
		if at < 0 {
			return nil
		}
		maps.Copy(w.readers, w.ofSource[sources[at]])
	}
	w.addUnseen(r.tree)
	return w
}

func addTo[Key comparable](sets map[Key]map[string]bool, key Key, file string) {
	if sets[key] == nil {
		sets[key] = map[string]bool{}
	}
	sets[key][file] = true
}

// addUnseen adds the files that may notice code without running it.
func (w *witnesses) addUnseen(tree *project.Tree) {
	printers := map[string]map[string]bool{}
	for file := range w.times {
		for _, match := range printedName.FindAllStringSubmatch(tree.Text(file), -1) {
			addTo(printers, match[1]+match[2], file)
		}
	}
	for source, loaders := range w.ofSource {
		first := slices.Min(slices.Collect(maps.Keys(loaders)))
		for _, f := range w.functions[source] {
			// A mutant can keep its source from loading, whether or not it runs.
			if len(w.ofFunction[f.Name]) == 0 {
				addTo(w.ofFunction, f.Name, first)
			}
			maps.Copy(w.ofFunction[f.Name], printers[f.Name[strings.LastIndexAny(f.Name, ".:/#")+1:]])
			maps.Copy(w.ofFunction[f.Name], w.readers)
		}
		maps.Copy(loaders, w.readers)
	}
}

// of returns the witnesses of a mutant. The caller must not change them.
func (w *witnesses) of(m *model.Mutant) map[string]bool {
	loaders, isLoaded := w.ofSource[m.Source]
	functions := w.functions[m.Source]
	switch at := sort.Search(len(functions), func(i int) bool { return functions[i].End >= m.End }); {
	case !isLoaded:
		return w.readers
	case at < len(functions) && functions[at].Body <= m.Start:
		return w.ofFunction[functions[at].Name]
	default:
		return loaders
	}
}

// areQuick reports whether some test files take less than a survivor's share of the groups.
func (w *witnesses) areQuick(files map[string]bool) bool {
	var took time.Duration
	for file := range files {
		took += w.times[file]
	}
	return took < max(cheapInIsolation, w.total/suiteShare)
}
