package runner

import (
	_ "embed"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mutbox/internal/explain"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/pyshim"
	"mutbox/sandbox"
)

//go:embed explain.py.tmpl
var explainText string

var (
	fill       = lang.Templates(explainText)
	defKeyword = regexp.MustCompile(`(?m)^([ \t]*)(async[ \t]+)?def[ \t]`)
)

// Watch is a lang.Watcher. Its decorator comes last, so that it gets the bare function, or first if the mutant is among the others.
// What the function calls, and each closure that it makes, goes through a built-in that the decorator adds.
func Watch(source *mutators.Source, offset int, _ sandbox.Paths, log string) []byte {
	function, found := mutators.FunctionAt(source.Functions(), offset)
	if !found {
		return nil
	}
	from := strings.LastIndexByte(source.Text[:function.Start], '\n') + 1
	match := defKeyword.FindStringSubmatchIndex(source.Text[from:function.Body])
	if match == nil {
		return nil
	}
	indent, at := source.Text[from+match[2]:from+match[3]], from+match[3]
	decorator := "watch"
	if offset <= at {
		at, decorator = from+len(indent), "watch_decorated"
	}
	edits := []mutators.Mutant{insertion(at, fill("watch", map[string]string{"Decorator": decorator, "Log": log, "Indent": indent}))}
	_, anatomy, _ := source.AnatomyAt(offset)
	for _, call := range anatomy.Calls {
		start, end, opening := call.Callee.Start, call.Callee.End, "__mutbox_noting__("
		if unicode.IsLetter(rune(source.Text[start-1])) { // a keyword, as in `return(f)()`
			opening = " " + opening
		}
		edits = append(edits, insertion(start, opening), insertion(end, ")"))
	}
	for _, closure := range anatomy.Closures {
		start, end := closure.Whole.Start, closure.Whole.End
		if closure.IsExpression {
			edits = append(edits, insertion(start, "__mutbox_closure__("), insertion(end, ")"))
		} else {
			edits = append(edits, insertion(start, "@__mutbox_closure__\n"+source.Text[strings.LastIndexByte(source.Text[:start], '\n')+1:start]))
		}
	}
	return source.Apply(edits...)
}

func insertion(at int, text string) mutators.Mutant {
	return mutators.Mutant{Start: at, End: at, Replacement: text}
}

// WatchLoad is a lang.LoadWatcher.
func WatchLoad(source *mutators.Source, setting mutators.Setting, _ sandbox.Paths, log string) []byte {
	values := map[string]string{"Log": log, "Name": setting.Name, "Read": setting.Read}
	var edits []mutators.Mutant
	if value := setting.Value; value.Start < value.End {
		edits = append(edits, insertion(value.Start, fill("patterns", values)+"(("), insertion(value.End, "))"))
	}
	return source.Apply(append(edits, insertion(len(source.Text), fill("loaded", values)))...)
}

const taskFile = ".mutbox-search.json"

type search struct {
	*Runner
	lang.SearchTask
}

// NewSearch serves pytest and unittest alike.
func (r *Runner) NewSearch(task lang.SearchTask) lang.Search { return search{r, task} }

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (search) Naming() explain.Naming {
	stem := func(function string) string {
		return strings.Trim(notInName.ReplaceAllString(strings.ToLower(function), "_"), "_")
	}
	return explain.Naming{Stem: stem, Separator: "_", Prefix: "test_"}
}

// Mend has nothing to do, as no compiler rejects a test.
func (search) Mend(string, []byte) bool { return false }

// A searchedMutant is in the outermost function that starts at FunctionLine, or in a Setting that this one reads. Start and End count the bytes of UTF-8.
type searchedMutant struct {
	ID           string `json:"id"`
	File         string `json:"file"`
	FunctionLine int    `json:"functionLine"`
	Start        int    `json:"start"`
	End          int    `json:"end"`
	Replacement  string `json:"replacement"`
	// Setting leads from the module to a variable or an attribute, and Value is the expression that the mutant gives it.
	Setting string `json:"setting,omitempty"`
	Value   string `json:"value,omitempty"`
}

// maxReaders is how many functions are varied for a mutant outside them.
const maxReaders = 3

// searchesFor returns one for each function in whose calls a mutant is to be sought.
func searchesFor(m *model.Mutant, functions []mutators.Function) (all []searchedMutant) {
	in := func(f mutators.Function, searched searchedMutant) searchedMutant {
		searched.ID, searched.File, searched.Start, searched.End, searched.Replacement = m.ID, m.Source.Path, m.Start, m.End, m.Replacement
		searched.FunctionLine, _ = m.Source.Position(f.Start)
		return searched
	}
	if at := slices.IndexFunc(functions, func(f mutators.Function) bool { return f.Start <= m.Start && m.End <= f.End }); at >= 0 {
		return []searchedMutant{in(functions[at], searchedMutant{})}
	}
	setting, found := m.Source.SettingAt(m.Start)
	if !found || m.Start < setting.Value.Start || setting.Value.End < m.End {
		return nil
	}
	text := m.Source.Text
	mutated := searchedMutant{Setting: setting.Read, Value: text[setting.Value.Start:m.Start] + m.Replacement + text[m.End:setting.Value.End]}
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(setting.Name[strings.LastIndex(setting.Name, ".")+1:]) + `\b`)
	for _, f := range lang.Outermost(functions) {
		if len(all) < maxReaders && name.MatchString(text[f.Body:f.End]) {
			all = append(all, in(f, mutated))
		}
	}
	return all
}

// Find has each mutated file start the search as it is imported.
func (s search) Find(run lang.LoggedRun, limit model.Duration) ([]byte, error) {
	files, texts, functions := map[string][]byte{}, map[string]string{}, map[*mutators.Source][]mutators.Function{}
	searched := []searchedMutant{}
	for _, m := range s.Mutants {
		source := m.Source
		if files[source.Path] == nil {
			end := len(source.Text)
			files[source.Path] = source.Apply(mutators.Mutant{Start: end, End: end, Replacement: fill("search", path.Join(s.Paths.Root, taskFile))})
			texts[source.Path], functions[source] = source.Text, source.Functions()
		}
		searched = append(searched, searchesFor(m, functions[source])...)
	}
	files[taskFile], _ = json.Marshal(map[string]any{ // it holds only text and numbers
		"root": s.Paths.Root, "log": s.Log, "seconds": limit.Seconds(), "unittest": s.Adapter == pyshim.Unittest, "files": texts, "mutants": searched,
	})
	return run(s.Runner, model.Plan{Files: files, Tests: s.Tests})
}

// TestFile puts plain imports before those with "from", and joins those from one module. The file lies beside
// the one with most tests of the mutants, where its fixtures and settings apply.
func (s search) TestFile(imports, tests []string) (name, text string) {
	var plain, named []string
	for _, line := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		module, imported, isNamed := strings.Cut(line, " import ")
		switch last := len(named) - 1; {
		case !isNamed:
			plain = append(plain, line)
		case last >= 0 && strings.HasPrefix(named[last], module+" import "):
			named[last] += ", " + imported
		default:
			named = append(named, line)
		}
	}
	name = "test_" + lang.SuggestedTests + ".py"
	if len(s.TestFiles) > 0 {
		name = path.Join(path.Dir(s.TestFiles[0]), name)
	}
	return name, fill("tests", map[string][]string{"Imports": append(plain, named...), "Tests": tests})
}

// Only changes the order of sets with each round. A command of unittest may take no arguments, so it runs whole.
func (s search) Only(file string, round int) lang.Runner {
	r := s.Runner
	plain := &lang.PlainRunner{Dir: r.Dir, Build: r.Build, Env: func(box lang.Box) lang.Env {
		return r.Env(box).With("PYTHONHASHSEED", strconv.Itoa(round))
	}}
	only := &Runner{PlainRunner: plain, Adapter: r.Adapter, Argv: r.Argv, Args: r.Args}
	if r.Adapter == pyshim.Pytest {
		only.Args = slices.Concat(r.Args, []string{"-k", lang.SuggestedTests, strings.TrimPrefix(file, r.Dir+"/")})
	}
	return only
}
