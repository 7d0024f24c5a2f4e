package cargo

import (
	"path"
	"regexp"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// units tell only tests apart, since nothing shows which functions a test calls. A Test unit is known by its bare name.
var units = lang.Units{
	Split: splitTests,
	OfTest: func(test model.Test) (setup, unit string) {
		// A test's file is its program's name, and then the program's path in its crate.
		if _, program, _ := strings.Cut(test.File, "/"); testProgram.MatchString(program) {
			setup = program
		}
		return setup, test.Name[strings.LastIndex(test.Name, ":")+1:]
	},
	Rejects: func(string) bool { return false },
}

var (
	testProgram   = regexp.MustCompile(`(^|/)tests/[^/]+\.rs$`)
	testAttribute = regexp.MustCompile(`^#\[(tokio::|async_std::)?test[\](]`)
)

// splitTests takes out the functions that are plainly tests. What is left of a test program is its Setup.
func splitTests(name string, raw []byte) (frame string, units []lang.Unit) {
	if path.Ext(name) != ".rs" {
		return "", nil
	}
	file := lang.ReadOutline(name, raw)
	if file == nil {
		return "", nil
	}
	var cuts []lang.Cut
	file.Root.Walk(func(n *mutators.Node) {
		if !n.Is("function_item") {
			return
		}
		start, isTest := n.Start, false
		for attribute := n.Previous(); attribute.Is("attribute_item"); attribute = attribute.Previous() {
			start, isTest = attribute.Start, isTest || testAttribute.MatchString(attribute.Text)
		}
		// One that other code calls is a helper too.
		if function := n.Child("name").Text; isTest && !isUsed(function, file.Text) {
			units = append(units, lang.Unit{Kind: lang.Test, Name: function, Code: file.Text[start:n.End]})
			cuts = append(cuts, lang.CutLines(file.Text, start, n.End))
		}
	})
	rest := "\n" + lang.Without(file.Text, cuts)
	if testProgram.MatchString(name) && !strings.Contains("/"+name, "/src/") {
		return "", append(units, lang.Unit{Kind: lang.Setup, Name: "tests/" + path.Base(name), Code: rest})
	}
	return rest, units
}

func isUsed(function, text string) bool {
	return strings.Count(text, " "+function+"()") > strings.Count(text, "fn "+function+"()")
}
