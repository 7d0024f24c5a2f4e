package suggest

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

const (
	// maxConstants bounds the literals, names and properties that the search is told of for each mutant.
	maxConstants = 80
	// maxWords bounds each list that is about whole files.
	maxWords = 400
)

// A Vocabulary has what the mutants' files spell out. An input may need it to get as far as a mutant.
type Vocabulary struct {
	Keys     []string `json:"keys"`
	Texts    []string `json:"texts"`
	Patterns []string `json:"patterns"`
}

// VocabularyOf reads the functions in the mutants' files, which leaves out long tables.
func VocabularyOf(mutants []*model.Mutant) Vocabulary {
	words, isRead := Vocabulary{[]string{}, []string{}, []string{}}, map[*mutators.Source]bool{}
	for _, m := range mutants {
		if isRead[m.Source] || mutators.IsComponent(m.Source.Path) {
			continue
		}
		isRead[m.Source] = true
		outline := m.Source.Outline()
		if outline == nil {
			continue
		}
		outline.Root.Walk(func(n *mutators.Node) {
			switch {
			case n.Is("regex_pattern"):
				words.Patterns = withNew(words.Patterns, n.Text, maxWords)
			case isKey(n):
				words.Keys = withNew(words.Keys, n.Text, maxWords)
			case n.Is("string_fragment") && n.Within(functionKinds...) != nil && n.Within("throw_statement") == nil:
				words.Texts = withNew(words.Texts, n.Text, maxWords)
			}
		})
	}
	return words
}

var property = regexp.MustCompile(`\.([A-Za-z]\w*)`)

// PropertiesIn returns the public names that follow a dot in some sources.
func PropertiesIn(sources []string) (names []string) {
	for _, match := range property.FindAllStringSubmatch(strings.Join(sources, "\n"), -1) {
		names = withNew(names, match[1], maxWords)
	}
	return names
}

func withNew(list []string, text string, limit int) []string {
	if len(list) < limit && !slices.Contains(list, text) {
		return append(list, text)
	}
	return list
}

// isKey reports whether a node names a property that is read, and not called.
func isKey(n *mutators.Node) bool {
	return n.Is("property_identifier") && n.Field == "property" && n.Parent.Field != "function" && n.Text != "length" || n.Is("shorthand_property_identifier_pattern")
}

// nearestFirst returns the nodes of a place by their distance from a mutant.
func nearestFirst(place *mutators.Node, m *model.Mutant) (nodes []*mutators.Node) {
	place.Walk(func(n *mutators.Node) {
		if n.Named && !strings.HasPrefix(n.Parent.Kind, "jsx_") && !n.Spells("arguments", "require") {
			nodes = append(nodes, n)
		}
	})
	distance := func(n *mutators.Node) int { return max(n.Start-m.End, m.Start-n.End, 0) }
	slices.SortStableFunc(nodes, func(a, b *mutators.Node) int { return distance(a) - distance(b) })
	return nodes
}

func keysNear(place *mutators.Node, m *model.Mutant) []string {
	keys := []string{}
	for _, n := range nearestFirst(place, m) {
		if isKey(n) {
			keys = withNew(keys, n.Text, maxConstants)
		}
	}
	return keys
}

// constantsNear returns the literals and the names in a place.
func constantsNear(place *mutators.Node, m *model.Mutant) (constants []string) {
	for _, n := range nearestFirst(place, m) {
		if n.Is("number", "string", "regex", "identifier") && n.Field != "function" {
			constants = withNew(constants, n.Text, maxConstants)
		}
	}
	return constants
}

// changedPattern returns a regular expression as it is and as a mutant has it, or nil for a mutant that makes no other one of it.
func changedPattern(place *mutators.Node, m *model.Mutant) []string {
	for _, n := range append(nodesAround(place, m), place) {
		if !n.Is("regex") {
			continue
		}
		if changed := n.Text[:m.Start-n.Start] + m.Replacement + n.Text[m.End-n.Start:]; strings.HasPrefix(changed, "/") {
			return []string{n.Text, changed}
		}
	}
	return nil
}
