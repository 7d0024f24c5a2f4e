package jstest

import (
	"regexp"
	"slices"
	"sync"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
)

var (
	anyName = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	// topDeclaration matches the start of a line that declares something at the top level, and has its name.
	topDeclaration = regexp.MustCompile(`(?m)^(?:export )?(?:default )?(?:abstract )?(?:const enum|const|let|var|enum|class) ([\pL_$][\pL\pN_$]*)`)
)

// typedUsers is lang.Units.Users where types are checked. A mutant can change the type of a constant or of an inferred
// result, and an edited function that names either may then no longer compile with it.
func typedUsers(functions map[*mutators.Source][]probedFunction) func(*model.Mutant) lang.Users {
	namers := sync.OnceValue(func() map[string][]string {
		byName := map[string][]string{}
		for source, all := range functions {
			for _, f := range all {
				for _, name := range distinct(anyName.FindAllString(source.Text[f.Start:f.End], -1)) {
					byName[name] = append(byName[name], f.Name)
				}
			}
		}
		return byName
	})
	declarations := map[*mutators.Source][][]int{}
	return func(m *model.Mutant) lang.Users {
		if keepsTypes(m, functions[m.Source]) {
			return lang.Users{}
		} else if names := anyName.FindAllString(m.Function, -1); len(names) > 0 {
			return lang.Users{Functions: namers()[names[len(names)-1]]}
		}
		if _, isRead := declarations[m.Source]; !isRead {
			declarations[m.Source] = topDeclaration.FindAllStringSubmatchIndex(m.Source.Text, -1)
		}
		after, _ := slices.BinarySearchFunc(declarations[m.Source], m.Start+1, func(match []int, at int) int { return match[0] - at })
		if after == 0 {
			return lang.Users{Unknown: true}
		}
		match := declarations[m.Source][after-1]
		return lang.Users{Functions: namers()[m.Source.Text[match[2]:match[3]]], InTests: true}
	}
}
