package lang

import (
	"regexp"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// constantName matches a name that no library is likely to look for.
var constantName = regexp.MustCompile(`^(_\w+|[A-Z][A-Z\d_]+)$`)

// PatternsBy serves Units.PatternOf. sign is a text that each file with such a constant has, and nameOf returns the name
// of a node that defines one, or nil.
func PatternsBy(sign string, nameOf func(*mutators.Node) *mutators.Node) func(*model.Mutant) string {
	definitions := map[*mutators.Source][]*mutators.Node{}
	return func(m *model.Mutant) string {
		if m.Function != "" || !strings.Contains(m.Source.Text, sign) {
			return ""
		}
		if _, isRead := definitions[m.Source]; !isRead {
			definitions[m.Source] = nil
			if file := m.Source.Outline(); file != nil {
				file.Root.Walk(func(n *mutators.Node) {
					if name := nameOf(n); name != nil && constantName.MatchString(name.Text) {
						definitions[m.Source] = append(definitions[m.Source], n)
					}
				})
			}
		}
		for _, n := range definitions[m.Source] {
			if name := nameOf(n); name.End < m.Start && m.End <= n.End {
				if owner := n.Within("class_definition", "class", "module").Child("name"); owner != nil {
					return owner.Text + "." + name.Text
				}
				return name.Text
			}
		}
		return ""
	}
}
