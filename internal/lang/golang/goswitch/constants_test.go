package goswitch

import (
	"fmt"
	"strings"
	"testing"

	"mutbox/mutators"
)

func TestAConstantIsSwitchedOnlyIfAllThatNamesItCanBeCopied(t *testing.T) {
	const imports = "package q\n\nimport \"m/p\"\n\n"
	for name, c := range map[string]struct {
		other ProjectFile
		want  bool
	}{
		"a function":                {ProjectFile{Text: imports + "func f() int { return p.Size }"}, true},
		"a table":                   {ProjectFile{Text: imports + "var v = []int{p.Size}"}, true},
		"a field of the same name":  {ProjectFile{Text: imports + "type T struct{ Size int }"}, true},
		"a type":                    {ProjectFile{Text: imports + "type T [p.Size]int"}, false},
		"a type, by a dot import":   {ProjectFile{Text: "package q\n\nimport . \"m/p\"\n\ntype T [Size]int"}, false},
		"a type, by another name":   {ProjectFile{Text: "package q\n\nimport o \"m/p\"\n\ntype T [o.Size]int"}, false},
		"a type, by a constant":     {ProjectFile{Text: imports + "const (\n\ta = p.Size + iota\n\tb\n)\n\ntype T [b]int"}, false},
		"a signature":               {ProjectFile{Text: imports + "func f([p.Size]int) {}"}, false},
		"an array's length":         {ProjectFile{Text: imports + "var v = [...]int{p.Size: 1}"}, false},
		"a variable's type":         {ProjectFile{Text: imports + "var v = p.Size"}, false},
		"a value with effects":      {ProjectFile{Text: imports + "var v = open(p.Size)"}, false},
		"a value beside a variable": {ProjectFile{Text: imports + "var w = make()\n\nvar v = []int{w[p.Size]}"}, false},
		"a function that recovers":  {ProjectFile{Text: imports + "func f() int { recover(); return p.Size }"}, false},
		"test data":                 {ProjectFile{Path: "testdata/b.go", Text: imports + "func f() int { return p.Size }"}, false},
		"another module":            {ProjectFile{Runtime: "other/" + Folder, Text: imports + "func f() int { return p.Size }"}, false},
		"assembly":                  {ProjectFile{ImportPath: "m/p", HasAssembly: true, Text: "package p"}, false},
		"text that is not Go":       {ProjectFile{Text: "?? Size"}, false},
	} {
		source, _ := mutators.Decode("p/a.go", []byte("package p\n\nconst Size = 4\n"))
		mutants, _ := mutators.Mutate(source, mutators.Options{})
		other := c.other
		for field, usual := range map[*string]string{&other.Path: "q/b.go", &other.ImportPath: "m/q", &other.Runtime: Folder} {
			if *field == "" {
				*field = usual
			}
		}
		p := NewProgram()
		p.Add(source, mutants, Folder)
		p.AddConstants([]ProjectFile{{Path: source.Path, ImportPath: "m/p"}, other})
		if got := p.Switch(mutants[0].ID).Number != 0; got != c.want {
			t.Errorf("named in %s: switched is %v", name, got)
		}
	}
}

// switched instruments one file of the package m/p, beside some others.
func switched(text string, others ...ProjectFile) (*Program, []mutators.Mutant) {
	source, _ := mutators.Decode("p/a.go", []byte("package p\n\n"+text))
	mutants, _ := mutators.Mutate(source, mutators.Options{})
	p := NewProgram()
	p.Add(source, mutants, Folder)
	p.AddConstants(append(others, ProjectFile{Path: source.Path, ImportPath: "m/p"}))
	return p, mutants
}

func TestADotImportBringsInNoUnexportedConstant(t *testing.T) {
	test := ProjectFile{Path: "p/a_test.go", ImportPath: "m/p", Runtime: Folder, Text: "package p_test\n\nimport . \"m/p\"\n\nfunc f() int { return max(1, 2) }"}
	p, mutants := switched("const max = 4\n", test)
	if s := p.Switch(mutants[0].ID); s.Number == 0 || len(s.change.users) > 0 {
		t.Errorf("got %+v", s)
	}
}

func TestTheCopiesForAPackagesConstantsAreBounded(t *testing.T) {
	var constants, uses strings.Builder
	for i := range 100 {
		fmt.Fprintf(&constants, "const C%d = 2\n", i)
		fmt.Fprintf(&uses, "\tprintln(p.C%d) // %s\n", i, strings.Repeat("x", 100))
	}
	users := ProjectFile{Path: "q/b.go", ImportPath: "m/q", Runtime: Folder, Text: "package q\n\nimport \"m/p\"\n"}
	for i := range 10 {
		users.Text += fmt.Sprintf("\nfunc f%d() {\n%s}\n", i, &uses)
	}
	p, _ := switched(constants.String(), users)
	total := 0
	for _, s := range p.switches {
		total += s.change.size()
	}
	if total < maxPackageText/2 || total > maxPackageText {
		t.Errorf("the copies have %d bytes", total)
	}
}

func TestALargeStatementIsCopiedInPlaceOnlyAFewTimes(t *testing.T) {
	p, _ := switched("func f() []int {\n\treturn []int{" + strings.Repeat("1234, ", 300) + "}\n}\n")
	total := 0
	for _, s := range p.switches {
		total += s.statement.End - s.statement.Start
	}
	if total == 0 || total > maxInPlaceText {
		t.Errorf("the copies have %d bytes", total)
	}
}
