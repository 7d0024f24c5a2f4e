package mutators

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"mutbox/internal/fault"
)

// A Selection is a set of operators. The zero value holds the default ones.
type Selection struct {
	names map[string]bool
	// named is true if the operators were asked for, and so make all that they can.
	named bool
}

// Select returns the operators in only (the default ones if it is empty) that are not in skip.
// Both take names, globs, "all" and other tools' names, in any letter case.
func Select(only, skip []string) (Selection, error) {
	chosen := map[string]bool{}
	if len(only) == 0 {
		for _, name := range (Selection{}).Names() {
			chosen[name] = true
		}
	}
	for i, word := range slices.Concat(only, skip) {
		names := operatorsCalled(word)
		if len(names) == 0 {
			return Selection{}, fault.Refuse("operator %q does not exist", word).
				WithHint("did you mean %q? `mutbox operators` lists them all", nearestName(word))
		}
		for _, name := range names {
			chosen[name] = i < len(only)
		}
	}
	maps.DeleteFunc(chosen, func(_ string, kept bool) bool { return !kept })
	if len(chosen) == 0 {
		return Selection{}, fault.Refuse("every chosen operator is also skipped").
			WithHint("name fewer in --skip-operators, or more in --operators")
	}
	return Selection{chosen, len(only) > 0}, nil
}

// Names lists the selected operators, in the order of Operators.
func (s Selection) Names() []string {
	var names []string
	for i := range operators {
		if s.has(&operators[i]) {
			names = append(names, operators[i].Name)
		}
	}
	return names
}

func (s Selection) has(o *Operator) bool {
	if s.names == nil {
		return o.Default
	}
	return s.names[o.Name]
}

func operatorsCalled(word string) (names []string) {
	word = strings.ToLower(strings.TrimSpace(word))
	for _, o := range operators {
		matches, _ := path.Match(word, o.Name) // a malformed glob names nothing
		if matches || word == "all" || slices.ContainsFunc(o.Aliases, func(alias string) bool { return strings.EqualFold(alias, word) }) {
			names = append(names, o.Name)
		}
	}
	return names
}

func nearestName(word string) string {
	var names []string
	for _, o := range operators {
		names = append(append(names, o.Name), o.Aliases...)
	}
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name))
	}
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}
