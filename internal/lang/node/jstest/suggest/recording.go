package suggest

import (
	"fmt"
	"strings"

	"mutbox/mutators"
)

// leftAlone has the global names whose calls a compiler may look for, or that lead to none of the project's code.
var leftAlone = strings.Fields("require module exports process eval jest vi expect assert describe suite context it test before after beforeEach afterEach beforeAll afterAll")

// Recording returns the test files, rewritten so that they log their calls of the project's code.
// load is an expression for recorder.cjs, and log one for a path. properties are those that the project's code names.
func (t *Tests) Recording(load, log string, properties []string) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range t.Files {
		r := recording{foreign: file.foreign}
		r.insert(afterDirectives(file.outline.Root), ";"+fill("recorder", map[string]any{"Load": load, "Log": log, "Imports": file.own, "Properties": properties}))
		r.visit(file.outline.Root)
		files[file.name] = (&mutators.Source{Text: file.outline.Text}).Apply(r.insertions...)
	}
	return files
}

// insertions at one offset keep the order in which they were made.
type insertions []mutators.Mutant

func (all *insertions) insert(at int, text string) {
	if text != "" {
		*all = append(*all, mutators.Mutant{Start: at, End: at, Replacement: text})
	}
}

// afterDirectives returns where code can be put first in a file or a block without undoing a "use strict".
func afterDirectives(block *mutators.Node) int {
	for _, statement := range block.Parts() {
		if !statement.Is("hash_bang_line") && (!statement.Is("expression_statement") || !statement.First().Is("string")) {
			return statement.Start
		}
	}
	return block.LastChild().Start
}

type recording struct {
	insertions
	foreign []string
}

// visit leaves each call in its place, so that this, await and the order of evaluation stay as they are.
func (r *recording) visit(n *mutators.Node) {
	subject, how := r.subjectOf(n)
	if target := n.Child("left"); n.Is("assignment_expression") && n.Parent.Is("expression_statement") && r.isRecordedProperty(target) {
		r.recordAssignment(target, n.Child("right"))
		return
	}
	if subject == nil {
		// A compiler moves the factory of a mock above the recorder.
		if callee := n.Child("function"); !n.Is("call_expression") || !callee.Child("object").Spells("jest", "vi") {
			for _, child := range n.Children {
				r.visit(child)
			}
		}
		return
	}
	site, arguments := len(r.insertions), n.Child("arguments")
	r.insert(n.Start, fmt.Sprintf(" mutboxCalls.gave(%d, ", site))
	r.insert(subject.Start, "(")
	r.recordSubject(site, subject)
	r.insert(subject.End, ")")
	if key := n.Child("function").Child("index"); key != nil {
		r.insert(key.Start, fmt.Sprintf("mutboxCalls.named(%d, (", site))
		r.visit(key)
		r.insert(key.End, "))")
	}
	r.insert(arguments.Start+1, fmt.Sprintf("...mutboxCalls.given(%d, {%s}, ", site, how))
	r.visit(arguments)
	r.insert(arguments.End, "))")
}

// recordSubject also follows the properties that lead to a subject, as in shop.cart.add().
func (r *recording) recordSubject(site int, subject *mutators.Node) {
	r.insert(subject.Start, fmt.Sprintf(" mutboxCalls.on(%d, ", site))
	if r.isRecordedProperty(subject) {
		inner := len(r.insertions)
		r.insert(subject.Start, fmt.Sprintf("mutboxCalls.read(%d, %q, ", inner, subject.Child("property").Text))
		r.recordSubject(inner, subject.Child("object"))
		r.insert(subject.End, ")")
	} else {
		r.visit(subject)
	}
	r.insert(subject.End, ")")
}

func (r *recording) recordAssignment(target, value *mutators.Node) {
	site := len(r.insertions)
	r.recordSubject(site, target.Child("object"))
	r.insert(value.Start, fmt.Sprintf(`mutboxCalls.given(%d, {method: %q, access: "set"}, `, site, target.Child("property").Text))
	r.visit(value)
	r.insert(value.End, ")[0]")
}

func (r *recording) isRecordedProperty(n *mutators.Node) bool {
	return n.Is("member_expression") && n.Child("property").Is("property_identifier") && !strings.Contains(n.Text, "?.") && r.mayBeOwn(n)
}

// mayBeOwn reports whether an expression may lead to the project's code.
func (r *recording) mayBeOwn(n *mutators.Node) bool {
	first := n.FirstToken()
	return !first.Spells("super", "import") && !first.Spells(leftAlone...) && !first.Spells(r.foreign...)
}

// subjectOf returns what a call is made on, and the fields that say how. It returns nil for what is not to be recorded.
func (r *recording) subjectOf(n *mutators.Node) (subject *mutators.Node, how string) {
	switch callee := n.Child("function"); {
	case !n.Child("arguments").Is("arguments") || n.Parent.Is("decorator"):
		return nil, ""
	case n.Is("new_expression"):
		subject, how = n.Child("constructor"), "isNew: true"
	case callee.Is("member_expression") && callee.Child("property").Is("property_identifier"):
		subject, how = callee.Child("object"), fmt.Sprintf("method: %q", callee.Child("property").Text)
	case callee.Is("subscript_expression"):
		subject = callee.Child("object")
	case callee.Is("identifier", "call_expression"):
		subject = callee
	default:
		return nil, ""
	}
	// Parentheses around a part of an optional chain would end it.
	isOptional := strings.Contains(n.Text[:n.Child("arguments").Start-n.Start], "?.")
	if isOptional || !r.mayBeOwn(subject) {
		return nil, ""
	}
	return subject, how
}
