package javascript

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// maxReference bounds the text of a reference that is followed, so that a long chain costs no more.
const maxReference = 200

// referenceOf spells a name or a chain of properties without its marks, or returns "".
func referenceOf(n *node) string {
	switch n = unwrap(n); {
	case n.Is("identifier", "shorthand_property_identifier", "this"):
		return n.Text
	case n.Is("member_expression") && len(n.Text) <= maxReference:
		if owner := referenceOf(n.Child("object")); owner != "" {
			return owner + "." + n.Child("property").Text
		}
	}
	return ""
}

func isLogical(n *node) bool { return n.Is("binary_expression") && bindingOf(n) <= conjunction }

func isNegation(n *node) bool { return n.Is("unary_expression") && n.Child("operator").Is("!") }

// narrows reports whether n is a test from which the compiler learns a type that later code may need.
func (t *types) narrows(n *node) bool { return n != nil && t.narrowing.Get(n, t.findNarrowing) }

func (t *types) findNarrowing(n *node) bool {
	switch {
	case n.Is("parenthesized_expression"), isNegation(n):
		return t.narrows(n.First())
	case isLogical(n):
		return t.narrows(n.Child("left")) || t.narrows(n.Child("right"))
	}
	return slices.ContainsFunc(t.subjectsOf(n), func(subject *node) bool { return t.isUsed(subject, n.End, reachOf(n)) })
}

var (
	guardName     = regexp.MustCompile(`^(is|has)[A-Z]`)
	discriminants = g.Set("type", "kind", "status", "tag", "_tag", "ok", "success", "done")
)

// subjectsOf returns the references whose type a single test may narrow.
func (t *types) subjectsOf(test *node) []*node {
	switch left, right := unwrap(test.Child("left")), unwrap(test.Child("right")); {
	case test.Is("assignment_expression"):
		return []*node{left}
	case test.Is("call_expression"):
		if t.isTypeGuard(test) {
			return []*node{test.Child("arguments").First()}
		}
		return ownersOf(test.Child("function"))
	case test.Child("operator").Is("instanceof"):
		return []*node{left}
	case test.Child("operator").Is("in"):
		return []*node{right}
	case bindingOf(test) == equality:
		return append(comparedSubjects(left, right), comparedSubjects(right, left)...)
	case referenceOf(test) != "" && t.guess(test) == "":
		return append(ownersOf(test), test)
	}
	return ownersOf(test)
}

func (t *types) isTypeGuard(call *node) bool {
	if function := t.functionOf(call); function != nil {
		return function.Child("return_type").Is("type_predicate_annotation")
	}
	return guardName.MatchString(lastName(calleeOf(call)))
}

func comparedSubjects(n, other *node) []*node {
	switch {
	case n.Is("unary_expression") && n.Child("operator").Is("typeof"):
		return []*node{n.Child("argument")}
	case other.Spells("null", "undefined", "void 0"):
		return append(ownersOf(n), n)
	}
	return ownersOf(n)
}

// ownersOf returns the objects that a test of a property says something about: the a of `a?.b` and of `a.kind`.
func ownersOf(n *node) (owners []*node) {
	for n = unwrap(n); n.Is("member_expression"); n = unwrap(n.Child("object")) {
		if object := n.Child("object"); !object.Is("this") && (n.Child("optional_chain") != nil || discriminants[lastName(n)]) {
			owners = append(owners, object)
		}
	}
	return owners
}

// outermostTest returns the whole condition of which n is a part.
func outermostTest(n *node) *node {
	for n.Parent.Is("parenthesized_expression") || isNegation(n.Parent) || isLogical(n.Parent) {
		n = n.Parent
	}
	return n
}

// reachOf returns the offset up to which a test narrows.
func reachOf(test *node) int {
	whole := outermostTest(test)
	owner := whole.Parent
	switch {
	case whole.Field != "condition":
		return whole.End
	case owner.Is("if_statement") && (hasExit(owner) || setsDefault(owner)):
		return owner.Within(blocks...).End
	}
	return owner.End
}

// setsDefault finds `if (!a) a = b`, after which a has a value either way.
func setsDefault(statement *node) bool {
	last := lastStatement(statement.Child("consequence"))
	if !last.Is("expression_statement") || !last.First().Is("assignment_expression") {
		return false
	}
	target := referenceOf(last.First().Child("left"))
	return target != "" && strings.Contains(statement.Child("condition").Text, target)
}

func (t *types) isUsed(reference *node, from, to int) bool {
	uses := t.uses[referenceOf(reference)]
	i, _ := slices.BinarySearch(uses, from)
	return i < len(uses) && uses[i] < to
}

// isUsedAfter reports whether a reference comes up between n and the end of its function.
func (t *types) isUsedAfter(reference, n *node) bool {
	return t.isUsed(reference, n.End, n.Within(append([]string{"program"}, functionKinds...)...).End)
}

// flipsNarrowing reports whether a change of n's operator would turn round what the compiler learns from it.
func (t *types) flipsNarrowing(s g.Site, n *node) bool {
	return (s.Token == g.Not || isLogical(n) || bindingOf(n) == equality) && t.narrows(n)
}
