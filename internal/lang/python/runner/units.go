package runner

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

var (
	docstring = regexp.MustCompile(`^[\s(]*[rRuU]?("""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''|["'].*)`)
	asciiName = regexp.MustCompile(`^[\w.]+$`)
	decorator = regexp.MustCompile(`(?m)^\s*@\s*([\w.]+)`)
	// callsAsItIs matches the decorators that are known not to compile a function's code into something else.
	callsAsItIs = regexp.MustCompile(`^(pytest|functools|typing|contextlib|abc)\.|(^|\.)(property|cached_property|setter|deleter|staticmethod|` +
		`classmethod|abstractmethod|overload|override|contextmanager|cache|lru_cache|fixture)$`)
	testFile = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	// plainTest matches a definition that does nothing at import but bind its name.
	plainTest = regexp.MustCompile(`^def (test\w*)\([\w\s,]*\)(\s*->\s*None)?:\s*$`)
	testName  = regexp.MustCompile(`\btest\w*`)
)

var lastNameOfTest = regexp.MustCompile(`::(\w+)(?:\[|$)`)

// functionOfTest returns the test_a of "file.py::Class::test_a[case]".
func functionOfTest(name string) string { return lang.Capture(lastNameOfTest, name) }

// splitUnits is a lang.Splitter. A unit is a function that has no effect until it is called.
func splitUnits(name string, raw []byte) (rest []byte, units []lang.Unit) {
	if path.Ext(name) != ".py" || strings.Contains(name, "-packages/") {
		return raw, nil
	}
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return raw, nil
	}
	text, done, uses := source.Text, 0, map[string]int{}
	for _, word := range testName.FindAllString(text, -1) {
		uses[word]++
	}
	isOpaque := func(match []string) bool { return !callsAsItIs.MatchString(match[1]) }
	for _, f := range source.Functions() {
		if f.Start < done {
			continue
		}
		header, body := text[f.Start:f.Body], text[f.Body:f.End]
		switch test := plainTest.FindStringSubmatch(header); {
		case !asciiName.MatchString(f.Name) || slices.ContainsFunc(decorator.FindAllStringSubmatch(header, -1), isOpaque):
			rest, done = append(rest, text[done:f.End]...), f.End
			continue
		case test != nil && testFile.MatchString(name) && uses[test[1]] == 1:
			rest = append(rest, strings.TrimRight(text[done:f.Start], " \t\r\n")...)
		default:
			// These two can be seen without a call.
			rest = fmt.Appendf(rest, "%s%q %v", text[done:f.Body], docstring.FindString(body), strings.Contains(body, "yield"))
		}
		units, done = append(units, lang.Unit{Name: f.Name, Code: header + body}), f.End
	}
	return append(rest, text[done:]...), units
}
