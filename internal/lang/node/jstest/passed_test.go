package jstest

import (
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
)

func TestAPassedFileRunsAgainOnlyWhereItMayMatter(t *testing.T) {
	var passed passedFiles
	first, second := &model.Mutant{}, &model.Mutant{}
	for i, step := range []struct {
		mutant       *model.Mutant
		files, want  string
		whole, fails bool
	}{
		{mutant: first, files: "a", want: "a"},
		{mutant: first, files: "ab", want: "b"},
		{mutant: first, files: "b"},
		{mutant: first, files: "abc", want: "abc", whole: true, fails: true},
		{mutant: first, files: "abc", want: "abc"},
		{mutant: second, files: "a", want: "a"},
		{mutant: second, files: "ab", want: "b", fails: true},
		{mutant: second, files: "ab", want: "ab"},
	} {
		var asked request
		for _, file := range step.files {
			asked.Tests = append(asked.Tests, [2]string{string(file), "test"})
		}
		got := ""
		_, err := passed.of(0, step.mutant).run(asked, step.whole, func(rest request) (model.Outcome, error) {
			for _, test := range rest.Tests {
				got += test[0]
			}
			if step.fails {
				return model.Outcome{Kind: model.Failed}, nil
			}
			return model.Outcome{Kind: model.Passed}, nil
		})
		if testkit.Must(t, err); got != step.want {
			t.Errorf("step %d ran %q, want %q", i, got, step.want)
		}
	}
}
