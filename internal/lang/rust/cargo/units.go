package cargo

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// unitsOf returns the cache's rules for a project. A Test unit is known by its bare name.
func unitsOf(tree *project.Tree) lang.Units {
	return lang.Units{
		Split: func(name string, raw []byte) (string, []lang.Unit) {
			_, isCode := slices.BinarySearch(tree.Code, name)
			return splitUnits(name, raw, isCode)
		},
		OfTest: func(test model.Test) (setup, unit string) {
			// A test's file is its program's name, and then the program's path in its crate.
			if _, program, _ := strings.Cut(test.File, "/"); testProgram.MatchString(program) {
				setup = program
			}
			return setup, test.Name[strings.LastIndex(test.Name, ":")+1:]
		},
		Rejects: func(string) bool { return false },
	}
}

var (
	testProgram   = regexp.MustCompile(`(^|/)tests/[^/]+\.rs$`)
	testAttribute = regexp.MustCompile(`^#\[(tokio::|async_std::)?test[\](]`)
	hintAttribute = regexp.MustCompile(`^#\[(inline|cold|must_use|allow)\b`)
	docComment    = regexp.MustCompile(`^/(//|/!|\*\*|\*!)`)
	mayBeExample  = regexp.MustCompile("```|~~~|///(\t| {4})")
)

func isTestProgram(name string) bool {
	return testProgram.MatchString(name) && !strings.Contains("/"+name, "/src/")
}

// splitUnits takes out the functions that are plainly tests, and those of production code. What is left of a test program is its Setup.
func splitUnits(name string, raw []byte, isCode bool) (frame string, units []lang.Unit) {
	if path.Ext(name) != ".rs" {
		return "", nil
	}
	file := lang.ReadOutline(name, raw)
	if file == nil {
		return "", nil
	}
	// Any other file may be data that a test reads.
	var comments []lang.Cut
	var functions []function
	if isCode {
		comments, functions = lang.CutComments(file.Text, file.Comments, docComment.MatchString), functionsOf(file)
	}
	splitter := lang.NewSplitter(file.Text, comments)
	file.Root.Walk(func(n *mutators.Node) {
		if !n.Is("function_item") {
			return
		}
		// One that other code calls is a helper too.
		if start, attributes := attributesOf(n); slices.ContainsFunc(attributes, testAttribute.MatchString) && !isUsed(n.Child("name").Text, file.Text) {
			splitter.Add(lang.Test, n.Child("name").Text, file.Text[start:n.End])
			splitter.Remove(start, n.End)
		}
	})
	if isTestProgram(name) {
		rest, units := splitter.Finish()
		return "", append(units, lang.Unit{Kind: lang.Setup, Name: "tests/" + path.Base(name), Code: "\n" + rest})
	}
	for _, f := range functions {
		if start, attributes := attributesOf(f.node); needsName(f.node, attributes) {
			f.Start = withDocs(file.Text, start)
			splitter.AddWhole(f.Function, lang.Header, splitter.Code(start, f.Body), false)
		} else {
			splitter.AddBody(f.Function)
		}
	}
	frame, units = splitter.Finish()
	return "\n" + frame, units
}

// A function is one whose body matters only to its calls.
type function struct {
	mutators.Function
	node *mutators.Node
}

// functionsOf leaves out the tests, and the functions whose bodies may show elsewhere: in a type, a constant or an item.
func functionsOf(file *mutators.Outline) (all []function) {
	nodes := map[int]*mutators.Node{}
	file.Root.Walk(func(n *mutators.Node) {
		if n.Is("function_item") {
			nodes[n.End] = n
		}
	})
	showsElsewhere := func(part *mutators.Node) bool {
		return part.Is("abstract_type", "impl_item", "macro_definition") && part.Within("parameters") == nil
	}
	for _, f := range lang.Outermost(file.Functions) {
		n := nodes[f.End]
		if _, attributes := attributesOf(n); n != nil && !slices.ContainsFunc(attributes, testAttribute.MatchString) && !n.Any(showsElsewhere) {
			all = append(all, function{f, n})
		}
	}
	return all
}

// attributesOf also returns where an item starts with them.
func attributesOf(item *mutators.Node) (start int, attributes []string) {
	for ; item != nil; item = item.Previous() {
		if start = item.Start; !item.Previous().Is("attribute_item") {
			break
		}
		attributes = append(attributes, item.Previous().Text)
	}
	return start, attributes
}

// needsName reports whether only code that spells its name can call a function. A trait's is called through the trait.
func needsName(n *mutators.Node, attributes []string) bool {
	home := n.Within("impl_item", "trait_item")
	return (home == nil || home.Is("impl_item") && home.Child("trait") == nil) && !n.Child("name").Spells("main") &&
		!slices.ContainsFunc(attributes, func(attribute string) bool { return !hintAttribute.MatchString(attribute) })
}

// withDocs returns where the documentation before an item starts, or the item itself if that has an example.
func withDocs(text string, start int) int {
	first := start
	for {
		before := strings.TrimRight(text[:first], " \t\r\n")
		line := strings.TrimLeft(before[strings.LastIndexByte(before, '\n')+1:], " \t")
		if !strings.HasPrefix(line, "///") {
			break
		}
		first = len(before) - len(line)
	}
	if mayBeExample.MatchString(text[first:start]) {
		return start
	}
	return first
}

func isUsed(function, text string) bool {
	return strings.Count(text, " "+function+"()") > strings.Count(text, "fn "+function+"()")
}
