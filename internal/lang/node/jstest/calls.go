package jstest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// For the cache, the server starts by putting a probe at the top of each function of the sources. Those files stay for
// as long as it does, so a mutant's run costs no more than before, and yet shows which functions it called.

const (
	// callFormat does nothing where the tracing is not loaded. Its first argument is the global object.
	callFormat = `%[1]s.process&&%[1]s.process.mutboxCall&&%[1]s.process.mutboxCall(%[2]d);`
	// probedSources is the overlay's file that has those sources, by their paths.
	probedSources = "probed-sources.json"
)

var (
	// escapes matches the means to run the project's code where no probe is heard, or to read it as text.
	escapes = regexp.MustCompile(`['"](node:)?(child_process|worker_threads|cluster|vm|execa|tinyexec|cross-spawn|nano-spawn|zx|shelljs|piscina|tinypool|workerpool|` +
		`esbuild|rollup|webpack|browserify|puppeteer|playwright)['"/]|new Worker\(|readFile.*\.[cm]?[jt]sx?['"\x60]`)
	mayServeTests = regexp.MustCompile(`(?i)test|spec|mock|fixture`)
)

// A callMap knows the functions that the cache tells apart.
type callMap struct {
	// functions has those of each source in scope. Their probes count up through all sources, and names has each one's name.
	functions  map[*mutators.Source][]probedFunction
	names      []string
	functionAt map[model.Probe]string
	loops      loopBodies
	isolated   bool
	// unseen may run in any test without a sign, and escaping has the test files whose tests may run anything so.
	unseen   []string
	escaping map[string]bool
	// atLoad has what ran outside the tests in the traced baseline. The server may keep its results.
	atLoad atomic.Pointer[[]string]
}

type probedFunction struct {
	mutators.Function
	probe int
}

func newCallMap(tree *project.Tree, targets []project.Target, loops loopBodies, isolated bool) *callMap {
	c := &callMap{functions: map[*mutators.Source][]probedFunction{}, loops: loops, isolated: isolated, escaping: map[string]bool{}}
	inScope := map[string]*mutators.Source{}
	for _, target := range targets {
		inScope[target.Source.Path] = target.Source
	}
	for _, name := range tree.SourceFiles {
		_, isCode := slices.BinarySearch(tree.Code, name)
		if kind, _ := mutators.LanguageOf(name); kind != mutators.JavaScript && kind != mutators.TypeScript || !isCode && !mayServeTests.MatchString(name) {
			continue
		}
		text := tree.Text(name)
		if source := inScope[name]; source != nil {
			text = source.Text
		}
		if isCode {
			c.addFunctions(name, text, inScope[name])
		}
		if !escapes.MatchString(text) {
			continue
		}
		if c.escaping[name] = true; isCode || !isolated || !definesTests.MatchString(text) {
			c.unseen = append(c.unseen, model.UnseenCall)
		}
	}
	return c
}

// addFunctions takes a file of production code. Its source is nil if it is not in scope, and then it gets no probes.
func (c *callMap) addFunctions(name, text string, source *mutators.Source) {
	file := readScript(name, []byte(text))
	if file == nil {
		return
	}
	for _, f := range followable(name, file) {
		if source == nil {
			c.unseen = append(c.unseen, f.Name)
			continue
		}
		c.functions[source] = append(c.functions[source], probedFunction{f, len(c.names)})
		c.names = append(c.names, f.Name)
	}
}

// overlay returns the content of probedSources.
func (c *callMap) overlay() []byte {
	texts := map[string]string{}
	for source := range c.functions {
		texts[source.Path] = string(c.probed(source, nil))
	}
	encoded, _ := json.Marshal(texts) // it holds only text
	return encoded
}

// probed returns a source with its probes and guards, and with a mutant unless that is nil.
func (c *callMap) probed(source *mutators.Source, m *model.Mutant) []byte {
	var edits []mutators.Mutant
	global := "globalThis"
	if isTypeScript(source.Path) {
		global = "(globalThis as any)"
	}
	for _, f := range c.functions[source] {
		if !f.isDisplacedBy(m) {
			edits = append(edits, f.startingWith(source, fmt.Sprintf(callFormat, global, f.probe))...)
		}
	}
	return source.Apply(append(edits, c.loops.guards(source, m)...)...)
}

// startingWith returns the edits that put a statement at the top of the function.
func (f probedFunction) startingWith(source *mutators.Source, statement string) []mutators.Mutant {
	if source.Text[f.Body] == '{' {
		return []mutators.Mutant{{Start: f.Body + 1, End: f.Body + 1, Replacement: statement}}
	}
	return []mutators.Mutant{{Start: f.Body, End: f.Body, Replacement: "{" + statement + "return("}, {Start: f.End, End: f.End, Replacement: ")}"}}
}

// isDisplacedBy reports whether a mutant touches an end of the function's body, and so leaves no place for its probe.
func (f probedFunction) isDisplacedBy(m *model.Mutant) bool {
	return m != nil && m.Start <= f.End && f.Body <= m.End && (m.Start <= f.Body+1 || f.End <= m.End)
}

// locate finds the function around each statement that has a probe of the traced runs.
func (c *callMap) locate(statements *Probes) {
	c.functionAt = map[model.Probe]string{}
	for source, functions := range c.functions {
		file, next := statements.statements[source], 0
		for i, f := range functions {
			c.functionAt[file.entry(i)] = f.Name
		}
		for i, span := range file.spans {
			for next < len(functions) && functions[next].End <= span.Start {
				next++
			}
			if next < len(functions) && functions[next].Body <= span.Start {
				c.functionAt[model.Probe(file.first+i)] = functions[next].Name
			}
		}
	}
}

// ofTraces names the functions whose statements a traced run reached. called has the probes that the server itself hit.
func (c *callMap) ofTraces(tests []model.Test, outcome model.Outcome, called []int, isBaseline bool) *model.Calls {
	calls := lang.CallsAt(outcome.Load, outcome.Traces, func(probe model.Probe) string { return c.functionAt[probe] }, append(c.named(called), c.unseen...))
	for _, test := range tests {
		if c.escaping[test.File] {
			calls.ByTest[test.ID] = append(calls.ByTest[test.ID], model.UnseenCall)
		}
	}
	if isBaseline {
		c.atLoad.Store(&calls.Shared)
	}
	return calls
}

func (c *callMap) named(probes []int) (names []string) {
	for _, probe := range probes {
		if probe >= 0 && probe < len(c.names) {
			names = append(names, c.names[probe])
		}
	}
	return names
}

// ofMutant names the functions that ran with a mutant on. Where the files start afresh and have passed, each one's calls
// count for its own tests, so that after an edit a survivor need meet only those.
func (c *callMap) ofMutant(m *model.Mutant, outcome model.Outcome, traced traces) *model.Calls {
	called, byTest := traced.calls, map[string][]string(nil)
	if c.isolated && outcome.Kind == model.Passed {
		called, byTest = c.byTest(outcome.Results, traced.callsIn)
	}
	names := slices.Concat(c.named(called), *c.atLoad.Load())
	escaped := func(test string) bool { file, _, _ := strings.Cut(test, "::"); return c.escaping[file] }
	unseen := escaped(outcome.Test) || slices.ContainsFunc(outcome.Results, func(result model.Result) bool { return escaped(result.Test) })
	for _, f := range c.functions[m.Source] {
		if f.isDisplacedBy(m) {
			names = append(names, f.Name)
		} else if f.Body < m.Start && m.End < f.End && outcome.Kind != model.Passed && !slices.Contains(called, f.probe) {
			unseen = true // the tests have noticed code that ran where no probe was heard
		}
	}
	if unseen {
		names = append(names, model.UnseenCall)
	}
	return &model.Calls{Shared: names, ByTest: byTest}
}

// byTest gives each test the calls of its file, and returns those that belong to no file with tests.
func (c *callMap) byTest(results []model.Result, callsIn map[string][]int) (rest []int, byTest map[string][]string) {
	byTest, ofFile := make(map[string][]string, len(results)), map[string][]string{}
	for _, result := range results {
		file, _, _ := strings.Cut(result.Test, "::")
		if _, named := ofFile[file]; !named {
			ofFile[file] = c.named(distinct(callsIn[file]))
		}
		byTest[result.Test] = ofFile[file]
	}
	for file, called := range callsIn {
		if _, hasTests := ofFile[file]; !hasTests {
			rest = append(rest, called...)
		}
	}
	return rest, byTest
}
