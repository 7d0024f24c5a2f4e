package goswitch

import (
	"testing"

	"mutbox/mutators"
)

func TestAConstantIsSwitchedOnlyIfAllThatNamesItCanBeCopied(t *testing.T) {
	const imports = "package q\n\nimport \"m/p\"\n\n"
	for name, c := range map[string]struct {
		other ProjectFile
		want  bool
	}{
		"a function":               {ProjectFile{Text: imports + "func f() int { return p.Size }"}, true},
		"a table":                  {ProjectFile{Text: imports + "var v = []int{p.Size}"}, true},
		"a field of the same name": {ProjectFile{Text: imports + "type T struct{ Size int }"}, true},
		"a type":                   {ProjectFile{Text: imports + "type T [p.Size]int"}, false},
		"a type, by a dot import":  {ProjectFile{Text: "package q\n\nimport . \"m/p\"\n\ntype T [Size]int"}, false},
		"a type, by another name":  {ProjectFile{Text: "package q\n\nimport o \"m/p\"\n\ntype T [o.Size]int"}, false},
		"a type, by a constant":    {ProjectFile{Text: imports + "const (\n\ta = p.Size + iota\n\tb\n)\n\ntype T [b]int"}, false},
		"a signature":              {ProjectFile{Text: imports + "func f([p.Size]int) {}"}, false},
		"an array's length":        {ProjectFile{Text: imports + "var v = [...]int{p.Size: 1}"}, false},
		"a variable's type":        {ProjectFile{Text: imports + "var v = p.Size"}, false},
		"a value with effects":     {ProjectFile{Text: imports + "var v = open(p.Size)"}, false},
		"a function that recovers": {ProjectFile{Text: imports + "func f() int { recover(); return p.Size }"}, false},
		"test data":                {ProjectFile{Path: "testdata/b.go", Text: imports + "func f() int { return p.Size }"}, false},
		"another module":           {ProjectFile{Runtime: "other/" + Folder, Text: imports + "func f() int { return p.Size }"}, false},
		"assembly":                 {ProjectFile{ImportPath: "m/p", HasAssembly: true, Text: "package p"}, false},
		"text that is not Go":      {ProjectFile{Text: "?? Size"}, false},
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
