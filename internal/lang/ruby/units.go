package ruby

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// unitsOf returns the cache's rules for a project. A test is known only by its place, so it changes with its file.
func unitsOf(tree *project.Tree) lang.Units {
	return lang.Units{
		Split: func(name string, raw []byte) (string, []lang.Unit) {
			if _, isCode := slices.BinarySearch(tree.Code, name); isCode {
				return splitCode(name, raw)
			}
			return splitTests(name, raw)
		},
		OfTest:    func(test model.Test) (setup, unit string) { return test.File, "" },
		Lists:     listsMethods,
		Inspects:  readsHeaders,
		PatternOf: lang.PatternsBy("=", patternName),
	}
}

var (
	// defers matches the calls whose blocks run only with a test, and declares those that do nothing else.
	defers   = regexp.MustCompile(`^(x?it|its|x?specify|example|scenario|test|let!?|subject!?|before|after|around|setup|teardown|skip|pending)$`)
	declares = regexp.MustCompile(`^(require|require_relative|describe|context|feature|each|each_with_index|it_behaves_like|include_examples|include_context|private)$`)
	testBase = regexp.MustCompile(`(::Test|TestCase|::Spec)$`)
)

// splitTests makes one unit of a test file, unless it does more than define its own tests as it loads.
func splitTests(name string, raw []byte) (frame string, units []lang.Unit) {
	if !testFile.MatchString("/"+name) || testSupport.MatchString("/"+name) {
		return "", nil
	}
	if file := lang.ReadOutline(name, raw); file == nil || actsAtLoad(file.Root) {
		return string(raw) + "\n", []lang.Unit{{Kind: lang.Setup, Name: name}}
	}
	return "", []lang.Unit{{Kind: lang.Setup, Name: name, Code: string(raw) + "\n"}}
}

func actsAtLoad(n *mutators.Node) bool {
	inClass := n.Within("class") != nil
	switch {
	case n.Is("method"):
		return !inClass && n.Within("do_block", "block") == nil
	case n.Is("class") && n.Named:
		if base := n.Child("superclass"); base == nil || !testBase.MatchString(base.Text) {
			return true
		}
	case n.Is("singleton_method", "singleton_class"):
		return true
	case n.Is("assignment", "operator_assignment"):
		if left := n.Child("left"); !left.Is("identifier") && (!inClass || !left.Is("constant")) {
			return true
		}
	case n.Is("call") && n.Parent.Is("program", "statements"):
		method := ""
		if called := n.Child("method"); called != nil {
			method = called.Text
		}
		if defers.MatchString(method) && n.Child("receiver") == nil {
			return false
		} else if !declares.MatchString(strings.TrimPrefix(method, "x")) {
			return true
		}
	}
	return slices.ContainsFunc(n.Children, actsAtLoad)
}
