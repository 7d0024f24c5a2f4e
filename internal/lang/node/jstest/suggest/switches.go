package suggest

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// maxCopiedBytes bounds the value of a constant times the number of its uses.
const maxCopiedBytes = 20_000

var functionKinds = strings.Fields("function_declaration generator_function_declaration function_expression generator_function arrow_function method_definition")

var typeCheck = regexp.MustCompile(`\b(typeof|instanceof|isArray|hasOwn\w*|null|undefined)\b|\?[?.]|![\w$]|\bif \([\w$.]+\)|[\w$] \|\| [\[{'"]`)

// A Place holds mutants. It is the body of a function, a default value, or the value of a file's constant.
type Place struct {
	Mutants []Target `json:"mutants"`
	// Start and End are its offsets in its file.
	Start int `json:"start"`
	End   int `json:"end"`
	// ChecksTypes says that it seems ready for values of several types, and ReadsCodes that its numbers may be characters.
	ChecksTypes bool `json:"checksTypes"`
	ReadsCodes  bool `json:"readsCodes"`
	// IsDefault says that it runs only if an argument is left out.
	IsDefault bool `json:"isDefault"`
	// Around is the first mutant of the function around it, whose calls may lead to it once they are varied.
	Around string `json:"around"`

	node    *mutators.Node
	mutants []*model.Mutant
}

// A Target is what the search is told of one mutant.
type Target struct {
	ID    string `json:"id"`
	Start int    `json:"start"`
	// Keys are the properties that its place reads, the nearest first.
	Keys []string `json:"keys"`
	// HasProbe says that the code reports when a call gets to the mutant's statement.
	HasProbe bool `json:"hasProbe"`
	// Pattern has the regular expression that it changes, before and after.
	Pattern []string `json:"pattern,omitempty"`
}

func newPlace(node *mutators.Node) *Place {
	return &Place{
		node: node, Start: node.Start, End: node.End, ChecksTypes: typeCheck.MatchString(node.Text), IsDefault: node.Field != "body" && node.Within("formal_parameters") != nil,
		ReadsCodes: strings.Contains(node.Text, "charCodeAt") || strings.Contains(node.Text, "codePointAt"),
	}
}

// Switched returns the mutants' files with a copy of a place for each mutant in it, which runs while that mutant is on.
// The places are in the order of their first mutants. A mutant in other code that runs as its file loads has none.
func Switched(mutants []*model.Mutant) (files map[string][]byte, places []*Place) {
	outlines, placeAt := map[*mutators.Source]*mutators.Outline{}, map[*mutators.Node]*Place{}
	probed := map[*mutators.Node][]string{}
	for _, m := range mutants {
		if _, isRead := outlines[m.Source]; !isRead && !mutators.IsComponent(m.Source.Path) {
			outlines[m.Source] = m.Source.Outline()
		}
		node := placeOf(outlines[m.Source], m)
		if node == nil {
			continue
		}
		if placeAt[node] == nil {
			placeAt[node] = newPlace(node)
			places = append(places, placeAt[node])
			// The value is worked out once, so its mutants are switched where it is used.
			for _, use := range usesOf(node, outlines[m.Source].Root) {
				placeAt[use] = placeAt[node]
			}
		}
		place := placeAt[node]
		probe := probeOf(node, m)
		place.Mutants = append(place.Mutants, Target{ID: m.ID, Start: m.Start, Keys: keysNear(node, m), HasProbe: probe != nil, Pattern: changedPattern(node, m)})
		place.mutants, probed[probe] = append(place.mutants, m), append(probed[probe], m.ID)
	}
	for _, place := range places {
		body := place.node.Within(functionKinds...).Child("body")
		if body == place.node {
			body = body.Parent.Within(functionKinds...).Child("body")
		}
		if body == nil {
			continue
		}
		if placeAt[body] == nil {
			// A mutant that changes nothing shows when the function is called.
			placeAt[body] = newPlace(body)
			mark := mutators.Mutant{ID: "around " + place.Mutants[0].ID, Start: body.Start, End: body.Start}
			placeAt[body].mutants = []*model.Mutant{{Mutant: mark, Source: place.mutants[0].Source}}
		}
		place.Around = placeAt[body].mutants[0].ID
	}
	files = map[string][]byte{}
	for source, outline := range outlines {
		if outline != nil {
			var edits insertions
			addSwitches(&edits, outline.Root, placeAt, probed)
			edits.insert(len(source.Text), fill("teller", nil))
			files[source.Path] = source.Apply(edits...)
		}
	}
	return files, append([]*Place{}, places...)
}

// placeOf returns the innermost place around a mutant, or nil.
func placeOf(file *mutators.Outline, m *model.Mutant) (place *mutators.Node) {
	if file == nil {
		return nil
	}
	for _, n := range nodesAround(file.Root, m) {
		if isPlace(n) {
			place = n
		}
	}
	return place
}

// nodesAround returns the nodes below a root that hold all of a mutant, the outermost first.
func nodesAround(root *mutators.Node, m *model.Mutant) (nodes []*mutators.Node) {
	holds := func(n *mutators.Node) bool { return n.Contains(mutators.Span{Start: m.Start, End: m.End}) }
	for n := root; slices.ContainsFunc(n.Children, holds); {
		n = n.Children[slices.IndexFunc(n.Children, holds)]
		nodes = append(nodes, n)
	}
	return nodes
}

func isPlace(n *mutators.Node) bool {
	switch n.Field {
	case "body":
		return n.Parent.Is(functionKinds...)
	case "right":
		return n.Parent.Is("assignment_pattern", "object_assignment_pattern")
	case "value":
		return n.Parent.Is("required_parameter", "optional_parameter", "field_definition", "public_field_definition") || isConstant(n)
	}
	return false
}

func isConstant(value *mutators.Node) bool {
	declarator := value.Parent
	return declarator.Is("variable_declarator") && declarator.Child("name").Is("identifier") &&
		declarator.Parent.Parent.Is("program", "export_statement") && !value.Any(func(n *mutators.Node) bool { return n.Is("await_expression") })
}

// usesOf returns the places where a file reads a constant, and where an expression in parentheses may stand for it.
func usesOf(value, root *mutators.Node) (uses []*mutators.Node) {
	if !isConstant(value) {
		return nil
	}
	name := value.Parent.Child("name").Text
	root.Walk(func(n *mutators.Node) {
		if !n.Is("identifier") || n.Text != name || (len(uses)+1)*len(value.Text) > maxCopiedBytes ||
			n.Within("type_query", "property_signature", "method_signature", "decorator") != nil {
			return
		}
		// With no semicolon before it, a parenthesis would continue the line above.
		statement := n.Within("expression_statement")
		isRead := n.Parent.Is("member_expression", "subscript_expression", "arguments", "binary_expression", "ternary_expression", "return_statement",
			"call_expression", "template_substitution", "spread_element", "array", "pair", "switch_case") || n.Field == "right" && !isPlace(n)
		if isRead && (statement == nil || statement.Start != n.Start) && n.Within("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element") == nil {
			uses = append(uses, n)
		}
	})
	return uses
}

func addSwitches(edits *insertions, n *mutators.Node, placeAt map[*mutators.Node]*Place, probed map[*mutators.Node][]string) {
	place, isBlock := placeAt[n], n.Is("statement_block")
	// TypeScript puts the code that sets fields after a call of super, and may find only one that is in no block.
	if place != nil && isBlock && place.mutants[0].Source.Language == mutators.TypeScript && strings.Contains(n.Text, "super(") {
		place = nil
	}
	if place != nil && isBlock {
		edits.insert(afterDirectives(n), ";"+place.branches("if (", ") {", "} else ")+"{")
	} else if place != nil {
		edits.insert(n.Start, "("+place.branches("", " ? (", ") : ")+"(")
	}
	for _, child := range n.Children {
		before, after := marksOf(child, probed[child])
		edits.insert(child.Start, before)
		addSwitches(edits, child, placeAt, probed)
		edits.insert(child.End, after)
	}
	if place != nil && isBlock {
		edits.insert(n.End-1, "}")
	} else if place != nil {
		edits.insert(n.End, "))")
	}
}

// branches puts each mutant's condition and code between three texts. The condition also offers the constants near the mutant.
func (p *Place) branches(before, between, after string) string {
	var text strings.Builder
	for _, m := range p.mutants {
		condition := fill("isOn", map[string]any{"ID": m.ID, "Constants": constantsNear(p.node, m)})
		text.WriteString(before + condition + between + probedCopy(p.node, m) + after)
	}
	return text.String()
}
