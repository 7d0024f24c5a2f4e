package testcommand

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// testFiles is what a look at the tests shows.
type testFiles struct {
	// names are the files that hold tests for unittest.
	names                 []string
	needPytest, useDjango bool
}

var (
	testName = project.Names{"test*.py", "*_test.py", "*_tests.py", "conftest.py"}
	// asideAtTop and aside are the folders whose tests are not the project's own.
	asideAtTop = project.Names{"doc", "docs", "example*", "sample*", "demo*", "bench*", "build", "dist", "mutants"}
	aside      = project.Names{".*", "examples", "vendor", "_vendor", "third_party", "site-packages", "fixtures", "testdata"}

	importsPytest = regexp.MustCompile(`(?m)^(import|from) pytest\b`)
	bareClass     = regexp.MustCompile(`(?m)^class Test\w*(\((object)?\))?:`)
	derivedClass  = regexp.MustCompile(`(?m)^class \w+\([\w.]*Test`)
	testFunction  = regexp.MustCompile(`(?m)^(async )?def test_`)
	definesTests  = regexp.MustCompile(`(?m)^\s+(async )?def test|^def load_tests\(|^class \w+\(.*TestCase`)
	usesUnittest  = regexp.MustCompile(`TestCase|load_tests`)
	importsDjango = regexp.MustCompile(`(?m)^(from|import) (django|rest_framework)\b`)
	runsSuite     = regexp.MustCompile(`\b(unittest|django)\b`)
)

// startsUnittest reports whether a script's text looks like that of one which runs tests of unittest or Django.
func startsUnittest(script string) bool {
	return runsSuite.MatchString(script) && !strings.Contains(script, "pytest.main(")
}

// isOurs reports whether a file lies where the project's own tests may be.
func (f *finder) isOurs(name string) bool {
	if len(f.options.TestsDirs) > 0 && paths.WithinAny(name, f.options.TestsDirs) {
		return true
	}
	folders := strings.Split(path.Dir(relativeTo(f.dir, []string{name})[0]), "/")
	return folders[0] == "." || !asideAtTop.Match(folders[0]) && !slices.ContainsFunc(folders, aside.Match)
}

func (f *finder) readTests() (tests testFiles) {
	for _, name := range f.SourceFiles {
		isChosen := len(f.options.TestsDirs) == 0 || paths.WithinAny(name, f.options.TestsDirs)
		if !testName.Match(path.Base(name)) || !isChosen || !f.isOurs(name) {
			continue
		}
		// A module of the product may be called testing.py. Among test cases, a bare function or class is a helper.
		text, isNamedForPytest := f.Text(name), strings.Contains(path.Base(name), "_")
		isBare := !usesUnittest.MatchString(text) && (testFunction.MatchString(text) || bareClass.MatchString(text) && !derivedClass.MatchString(text))
		if path.Base(name) == "conftest.py" || isNamedForPytest && (isBare || importsPytest.MatchString(text)) {
			tests.needPytest = true
		} else if definesTests.MatchString(text) && (isNamedForPytest || path.Base(name) != "testing.py") {
			tests.names = append(tests.names, name)
			tests.useDjango = tests.useDjango || importsDjango.MatchString(text)
		}
		if tests.needPytest && f.installed("pytest") {
			break
		}
	}
	return tests
}

// areFoundByPytest reports whether pytest, with no settings, collects all the files. It passes over tests.py, for one.
func (t testFiles) areFoundByPytest() bool {
	return !slices.ContainsFunc(t.names, func(name string) bool { return !project.Names{"test_*.py", "*_test.py"}.Match(path.Base(name)) })
}

// commonFolder returns the innermost folder that holds all the tests.
func (t testFiles) commonFolder() string {
	if len(t.names) == 0 {
		return "."
	}
	dir := path.Dir(t.names[0])
	for dir != "." && slices.ContainsFunc(t.names, func(name string) bool { return !strings.HasPrefix(name, dir+"/") }) {
		dir = path.Dir(dir)
	}
	return dir
}

// discovers reports whether unittest finds all the tests from a folder. Below it, it enters only packages.
func (f *finder) discovers(start, pattern string) bool {
	return !slices.ContainsFunc(f.tests.names, func(name string) bool {
		dir := path.Dir(name)
		for dir != start && dir != "." && f.Has(dir+"/__init__.py") {
			dir = path.Dir(dir)
		}
		return dir != start || !project.Names{pattern}.Match(path.Base(name))
	})
}

// discovery returns the arguments with which unittest finds all the tests.
func (f *finder) discovery() []string {
	start := f.tests.commonFolder()
	if len(f.options.TestsDirs) == 0 && f.discovers(f.dir, "test*.py") {
		return []string{"discover"}
	}
	if len(f.options.TestsDirs) > 0 && !paths.WithinAny(start, f.options.TestsDirs) {
		return relativeTo(f.dir, f.tests.names)
	}
	// The tests' modules are named from the folder above their outermost package.
	top := start
	for top != "." && f.Has(top+"/__init__.py") {
		top = path.Dir(top)
	}
	folders := relativeTo(f.dir, []string{start, top})
	for _, pattern := range []string{"test*.py", "*_test.py", "*_tests.py", "*test*.py"} {
		if f.discovers(start, pattern) {
			return []string{"discover", "-s", folders[0], "-t", folders[1], "-p", pattern}
		}
	}
	return relativeTo(f.dir, f.tests.names)
}
