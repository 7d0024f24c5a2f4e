package jstest

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/explain"
	"mutbox/internal/lang"
	"mutbox/internal/lang/node/jstest/suggest"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/mutators"
)

const (
	searchTaskFile = ".mutbox-search.json"
	// maxSeedFiles bounds the test files whose calls are recorded.
	maxSeedFiles = 20
	// maxReadSources bounds the files that are read for the names of properties.
	maxReadSources = 20
)

// A search takes two runs, so that the project's own tools compile all its code. The first records the calls that
// the test files make. In the second, one test varies those calls in sources that have a switch for each mutant.
type search struct {
	*suggest.Tests
	runner coldRunner
	step   npm.Step
	task   lang.SearchTask
}

var isHelper = regexp.MustCompile(`(?i)(^|/)(tests?|specs?)/(.*/)?[^/]*(helper|setup|common|support|bootstrap|env|init)[^/]*$`)

var isForTests = regexp.MustCompile(`(?i)(^|[/._-])(tests?|specs?|examples?|bench\w*)[/._-]`)

// NewSearch takes the first test file that a known framework runs as the model for new tests.
func (c coldRunner) NewSearch(task lang.SearchTask) lang.Search {
	s := &search{runner: c, task: task}
	for _, name := range task.TestFiles {
		step, found := c.stepOf(name)
		if !found || s.Tests != nil && (step.Dir != s.step.Dir || len(s.Files) == maxSeedFiles) {
			continue
		}
		file := readScript(name, []byte(c.tree.Text(name)))
		if file != nil && s.Tests == nil {
			s.step, s.Tests = step, suggest.NewTests(name, file, nameOf(step), func(module string) bool { return isLibrary(step, module) })
		} else if file != nil {
			s.Add(name, file)
		}
	}
	if s.Tests == nil {
		return nil
	}
	for _, name := range c.tree.SourceFiles {
		if kind, _ := mutators.LanguageOf(name); kind == mutators.JavaScript && paths.Within(name, s.step.Dir) && isHelper.MatchString(name) && !definesTests.MatchString(c.tree.Text(name)) {
			s.AddHelper(name, c.tree.Text(name))
		}
	}
	return s
}

// stepOf returns the step that is likeliest to run a test file: the first one in the nearest package.
func (c coldRunner) stepOf(file string) (best npm.Step, found bool) {
	for _, step := range c.steps {
		if slices.Contains([]string{"jest", "vitest", "mocha", "node"}, nameOf(step)) && paths.Within(file, step.Dir) && (!found || !paths.Within(best.Dir, step.Dir)) {
			best, found = step, true
		}
	}
	return best, found
}

// isLibrary tells other people's modules from the project's, which a test may also import by its name or by an alias.
func isLibrary(step npm.Step, module string) bool {
	isIn := func(name string) bool { return paths.Within(module, name) && step.Name != name }
	return strings.HasPrefix(module, "node:") || slices.ContainsFunc(slices.Concat(step.Needs(), nodeModules, suggest.Frameworks), isIn)
}

func (s *search) Find(run lang.LoggedRun, limit model.Duration) ([]byte, error) {
	load := func(script string) string {
		return fillIn("load", quoted(path.Join(s.task.Paths.Tools, "reporters/search", script)))
	}
	recording := s.Recording(load("recorder.cjs"), quoted(s.task.Log), suggest.PropertiesIn(s.sourceTexts()))
	calls, err := run(s.only(slices.Sorted(maps.Keys(recording))), model.Plan{Files: withoutTypeChecks(recording)})
	if err != nil || len(calls) == 0 {
		return nil, err
	}
	files, places := suggest.Switched(s.task.Mutants)
	name, text := s.SearchFile(load("search.cjs"), quoted(path.Join(s.task.Paths.Root, searchTaskFile)), string(calls))
	files[name] = []byte(text)
	files = withoutTypeChecks(files)
	files[searchTaskFile], _ = json.Marshal(map[string]any{ // it holds only text and numbers
		"log": s.task.Log, "seconds": limit.Seconds(), "style": s.Style, "places": places, "calls": string(calls),
		"vocabulary": suggest.VocabularyOf(s.task.Mutants),
	})
	guarded := *s
	guarded.step = s.step.Preloading(path.Join(s.task.Paths.Tools, "reporters/search/effects.cjs"))
	return run(guarded.Only(name, 0), model.Plan{Files: files})
}

// sourceTexts returns the mutants' files, and then the first few other sources of their package.
func (s *search) sourceTexts() (texts []string) {
	var names []string
	for _, m := range s.task.Mutants {
		names = append(names, m.Source.Path)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range s.runner.tree.SourceFiles {
		kind, _ := mutators.LanguageOf(name)
		isScript := kind == mutators.JavaScript || kind == mutators.TypeScript
		if isScript && len(names) < maxReadSources && paths.Within(name, s.step.Dir) && !slices.Contains(names, name) && !isForTests.MatchString(name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		texts = append(texts, s.runner.tree.Text(name))
	}
	return texts
}

// firstComment must stay first, as jest reads a file's environment from it.
var firstComment = regexp.MustCompile(`^\s*/\*(?s:.*?)\*/`)

func withoutTypeChecks(files map[string][]byte) map[string][]byte {
	for name, text := range files {
		if kind, _ := mutators.LanguageOf(name); kind == mutators.TypeScript {
			comment := firstComment.Find(text)
			files[name] = slices.Concat(comment, unchecked(name, text[len(comment):]))
		}
	}
	return files
}

var notInTitle = regexp.MustCompile(`[^\pL\pN_$#.]+`)

func (*search) Naming() explain.Naming {
	return explain.Naming{Stem: func(function string) string { return notInTitle.ReplaceAllString(function, "") }, Separator: " "}
}

// Only also picks the tests by their group under mocha, which adds a file to those of its settings.
func (s *search) Only(file string, _ int) lang.Runner {
	if nameOf(s.step) == "mocha" {
		return s.only([]string{file}, "--fgrep", suggest.Group)
	}
	return s.only([]string{file})
}

func (s *search) only(files []string, options ...string) lang.Runner {
	only, plain := s.runner, s.runner.PlainRunner
	only.PlainRunner = &lang.PlainRunner{Env: plain.Env, Dir: plain.Dir, Build: plain.Build, Test: Test([]npm.Step{narrowed(s.step, files, options)})}
	return only
}

// nodeOptionsWithValues are those that a test script may put just before its files.
var nodeOptionsWithValues = regexp.MustCompile(`^(-r|-C|--(require|import|(experimental-)?loader|conditions|env-file|tsconfig|test-(concurrency|timeout|isolation|reporter.*|.*-pattern)))$`)

// narrowed returns a step that runs these files. Those that jest's, vitest's or mocha's command names run too.
func narrowed(step npm.Step, files, options []string) npm.Step {
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimPrefix(file, step.Dir+"/"))
	}
	words := step.Words
	switch nameOf(step) {
	case "node":
		for last := len(words) - 1; !strings.HasPrefix(words[last].Text, "-") && !nodeOptionsWithValues.MatchString(words[last-1].Value); last-- {
			words = words[:last]
		}
	case "jest":
		// It takes patterns, and an option at the end could take them for its own values.
		at := 1 + max(0, slices.IndexFunc(words, func(word npm.Word) bool { return jestScript.MatchString(word.Value) }))
		for i, name := range names {
			names[i] = regexp.QuoteMeta(name)
		}
		step.Words = slices.Concat(words[:at], npm.Quoted(names...), words[at:])
		return step
	case "mocha":
		words = step.Without([]string{"--invert", "-i"}, []string{"--grep", "-g", "--fgrep", "-f"}).Words
		// To name a file would keep mocha from loading the helpers in its default folder.
		if !slices.ContainsFunc(names, func(name string) bool { return path.Dir(name) != "test" }) && !strings.Contains(step.String(), "test/") {
			names = nil
		}
	}
	step.Words = slices.Concat(words, npm.Quoted(options...), npm.Quoted(names...))
	return step
}
