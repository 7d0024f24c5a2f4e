package job

import (
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/project"
)

func TestAnEditThatNamesNoKnownTestTakesACoarserUnit(t *testing.T) {
	inFiles := []model.Test{{ID: "1", Name: "cart > adds two", File: "out/a.test.js"}, {ID: "2", Name: "pays", File: "out/a.test.js"}, {ID: "3", Name: "ships", File: "out/b.test.js"}}
	inPackage := []model.Test{{ID: "1", Name: "test_adds_two", File: "example.com/a"}, {ID: "2"}, {ID: "3"}}
	for _, c := range []struct {
		edit  project.TestEdit
		tests []model.Test
		want  string
	}{
		{project.TestEdit{Reach: project.NoTest}, inFiles, ""},
		{project.TestEdit{Reach: project.NamedTests, Tests: []string{"adds two"}}, inFiles, "1"},
		{project.TestEdit{Reach: project.NamedTests, Tests: []string{"adds two"}}, inPackage, "1"},
		{project.TestEdit{Reach: project.NamedTests, Tests: []string{"adds two", "unknown"}, Standalone: true}, inFiles, "12"},
		{project.TestEdit{Reach: project.NamedTests, Tests: []string{"adds two"}, Standalone: true}, nil, "123"},
		{project.TestEdit{Reach: project.TestsOfFile}, inFiles, "123"},
		{project.TestEdit{Reach: project.TestsOfFile, Standalone: true}, inPackage, "123"},
		{project.TestEdit{Reach: project.AnyTest, Standalone: true}, inFiles, "123"},
	} {
		c.edit.File = "src/a.test.ts"
		got, isWeakened := "", weakenedTests([]project.TestEdit{c.edit}, c.tests)
		for id := range strings.SplitSeq("123", "") {
			if isWeakened(id) {
				got += id
			}
		}
		if got != c.want {
			t.Errorf("%+v among %v weakens %q, want %q", c.edit, c.tests, got, c.want)
		}
	}
}
