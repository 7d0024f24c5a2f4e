package suggest

import (
	"fmt"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// The switched sources tell reporters/search/trace.cjs how near a call comes to showing a mutant: which branches it takes,
// what it compares, whether it gets to the mutant's statement, and which value it works out there.

var comparisons = strings.Fields("< <= > >= == != === !==")

// looped lets the search stop a loop whose time is up.
const looped = ` mutboxTell("looped");`

// probeOf returns the expression whose value a mutant may change, or else the statement around it. It returns nil if the place has neither.
func probeOf(place *mutators.Node, m *model.Mutant) (probe *mutators.Node) {
	for _, n := range nodesAround(place, m) {
		// What is left of an expression that a mutant removes cannot be put in parentheses.
		isRemoved := n.Start == m.Start && n.End == m.End && strings.TrimSpace(m.Replacement) == ""
		if isStatement(n) || isValue(n) && !isRemoved {
			probe = n
		}
	}
	return probe
}

func isStatement(n *mutators.Node) bool {
	isInList := n.Parent.Is("statement_block") || n.Parent.Is("switch_case", "switch_default") && n.Field == "body"
	return n.Named && !n.Is("comment") && (isInList || isBranch(n))
}

func isBranch(n *mutators.Node) bool {
	return n.Field == "consequence" && n.Parent.Is("if_statement") || n.Parent.Is("else_clause") && n.Named && !n.Is("comment")
}

// isWaitingLoopBody reports whether a node is the body of a loop that awaits, which the time limit of a script cannot stop.
func isWaitingLoopBody(n *mutators.Node) bool {
	return n.Field == "body" && n.Parent.Is("while_statement", "do_statement", "for_statement", "for_in_statement") &&
		n.Parent.Any(func(part *mutators.Node) bool { return part.Is("await") })
}

func isCondition(n *mutators.Node) bool {
	return n.Parent.Is("parenthesized_expression") && n.Parent.Field == "condition" && n.Parent.Parent.Is("if_statement", "while_statement", "do_statement")
}

// isValue reports whether a statement tests, returns, stores or passes on an expression.
func isValue(n *mutators.Node) bool {
	switch {
	case !n.Named || n.Is("comment", "spread_element", "class") || n.Is(functionKinds...):
		return false
	case n.Parent.Is("assignment_expression", "augmented_assignment_expression"):
		return n.Field == "right"
	case n.Parent.Is("variable_declarator"):
		return n.Field == "value"
	case n.Parent.Is("arguments"):
		return n.Parent.Parent.Parent.Is("expression_statement")
	}
	return isCondition(n) || n.Parent.Is("return_statement")
}

// probeAround returns the texts that go around the probe of a mutant.
func probeAround(n *mutators.Node, id string) (before, after string) {
	reached := fmt.Sprintf(` mutboxTell("reached", %q)`, id)
	switch {
	case isBranch(n):
		return "{" + reached + ";", "}"
	case isStatement(n):
		return ";" + reached + ";", ""
	case isCondition(n):
		return ` mutboxTell("gave",` + reached + ", !!(", "))"
	}
	return ` mutboxTell("gave",` + reached + ", (", "))"
}

// probedCopy returns the text of a place with a mutant written in.
func probedCopy(place *mutators.Node, m *model.Mutant) string {
	text, probe := m.Source.Text, probeOf(place, m)
	part := func(start, end int) string {
		var marked strings.Builder
		place.Walk(func(n *mutators.Node) {
			if isWaitingLoopBody(n) && n.Is("statement_block") && start <= n.Start && n.Start < end {
				marked.WriteString(text[start:n.Start+1] + looped)
				start = n.Start + 1
			}
		})
		return marked.String() + text[start:end]
	}
	if probe == nil || isStatement(probe) {
		return part(place.Start, m.Start) + m.Replacement + part(m.End, place.End)
	}
	before, after := probeAround(probe, m.ID)
	return part(place.Start, probe.Start) + before + part(probe.Start, m.Start) + m.Replacement + part(m.End, probe.End) + after + part(probe.End, place.End)
}

// marksOf returns the texts that go around a node of the original, which is the probe of these mutants.
func marksOf(n *mutators.Node, probed []string) (before, after string) {
	passed := fmt.Sprintf(` mutboxTell("passed", %d)`, n.Start)
	switch operator := n.Parent.Child("operator"); {
	case isBranch(n):
		before, after = "{"+passed+";", "}"
	case isWaitingLoopBody(n):
		before, after = "{"+looped, "}"
	case n.Parent.Is("switch_case") && n.Field == "body":
		before = ";" + passed + ";"
	case n.Field == "consequence" && n.Parent.Is("ternary_expression"), n.Field == "right" && operator.Spells("&&", "||", "??"):
		before, after = "("+passed+", ", ")"
	case (n.Field == "left" || n.Field == "right") && operator.Spells(comparisons...):
		before, after = fmt.Sprintf(` mutboxTell(%q, %d, `, n.Field, operator.Start), ")"
	}
	for _, id := range probed {
		opening, closing := probeAround(n, id)
		before, after = before+opening, closing+after
	}
	return before, after
}
