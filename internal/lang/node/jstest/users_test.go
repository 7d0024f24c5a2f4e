package jstest

import (
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

func TestAMutantThatMayChangeATypeIsUsedByTheFunctionsThatNameIt(t *testing.T) {
	const text = "export const VERSION = 2;\nfunction inferred() { return 3; }\nfunction declared(): number { return 4; }\n" +
		"export function user() { return VERSION === inferred() + declared(); }\n"
	source, err := mutators.Decode("a.ts", []byte(text))
	testkit.Must(t, err)
	calls := &callMap{functions: map[*mutators.Source][]probedFunction{}}
	calls.addFunctions("a.ts", text, source)
	for literal, want := range map[string][2]string{"2": {"", "user"}, "3": {"inferred", "inferred user"}, "4": {"declared", ""}} {
		at := strings.Index(text, literal)
		users := typedUsers(calls.functions)(&model.Mutant{Source: source, Mutant: model.Edit{Start: at, End: at + 1, Function: want[0]}})
		testkit.WantNames(t, users.Functions, want[1])
	}
}
