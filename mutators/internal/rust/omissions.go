package rust

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// droppedMethods has the number of arguments of the methods that return the kind of value that they are called on.
var droppedMethods = map[string]int{
	"filter": 1, "rev": 0, "skip": 1, "take": 1, "skip_while": 1, "take_while": 1, "step_by": 1, "chain": 1,
	"abs": 0, "floor": 0, "ceil": 0, "round": 0, "min": 1, "max": 1, "clamp": 2,
}

// wrapper finds the calls that can be left out of a chain. A string may be owned or borrowed, so a call on one goes
// only where either will do.
func (r *reader) wrapper(call *node) {
	function, name := call.Child("function"), calledName(call)
	receiver := function.Child("value")
	if _, isOwn := r.functions[name]; isOwn || !function.Is("field_expression") || call.Parent.Is("expression_statement") || receiver.Is("self") {
		return
	}
	count, isKnown := droppedMethods[name]
	isChained, isBorrowed := call.Parent.Is("field_expression"), r.typeOf(receiver) == "str"
	switch changesCase := strings.HasPrefix(name, "to_") && strings.HasSuffix(name, "case"); {
	case isKnown && count == len(call.Child("arguments").Parts()) && !receiver.Is("integer_literal", "float_literal"),
		strings.HasPrefix(name, "trim") && (isChained || isBorrowed):
		r.DropLink(r.Text, receiver, receiver.Next(), call)
	case changesCase && (isBorrowed || r.typeOf(receiver) == "String" || strings.HasPrefix(calledName(receiver), "trim")):
		r.Removable(g.Wrapper, function.Child("field"), function.Child("field").Span, "to_owned")
	}
}

// clauses keeps the left operand before a block, which could end the statement.
func (r *reader) clauses(n *node) {
	if right := n.Child("right"); !isBlockLike(right) && !r.diverges(right) {
		r.DropLeft(n, right.Text)
	}
	r.DropRight(r.Text, n)
}

func (r *reader) predicate(n *node, truth string) {
	if !isZero(n) && !n.Spells(truth) && !r.diverges(n) && !r.givesType(n) {
		r.Add(g.Site{Role: g.Predicate, Span: n.Span, Spell: map[g.Token]string{g.True: truth}})
	}
}

var lockers = g.Set("lock", "read", "write", "acquire")

// lock drops `let _guard = a.lock()`, which is there only to be held.
func (r *reader) lock(let *node) {
	name, value := let.Child("pattern"), let.Child("value")
	if value == nil || !name.Is("identifier") || !strings.HasPrefix(name.Text, "_") {
		return
	}
	locks := value.Any(func(n *node) bool { return lockers[calledName(n)] && n.Child("arguments").First() == nil })
	if locks && !strings.Contains(r.Text[let.End:let.Parent.End], name.Text) {
		r.Removable(g.Lock, let, syntax.Between(firstAttribute(let).Start, let.End), "")
	}
}

// lastCall drops a call that ends a block or an arm with no semicolon, and whose value is nothing.
func (r *reader) lastCall(call *node) {
	if !call.Parent.Is("block", "match_arm") || !r.isUnit(call) || !r.isRemovable(call) {
		return
	}
	if call.Parent.Is("block") {
		r.Removable(g.Effect, call, syntax.Between(firstAttribute(call).Start, call.End), "")
	} else {
		r.Removable(g.Effect, call, call.Span, "{}")
	}
}

// isUnit reports whether the place of an expression asks for the type ().
func (r *reader) isUnit(n *node) bool {
	switch parent := n.Parent; parent.Kind {
	case "function_item":
		return parent.Child("return_type") == nil
	case "for_expression", "while_expression", "loop_expression":
		return n.Field == "body"
	case "if_expression":
		return n.Field != "condition" && (parent.Child("alternative") == nil || r.isUnit(parent))
	case "expression_statement":
		return !lastChildIs(parent, ";") && (r.lastOf(parent.Parent) != parent || r.isUnit(parent.Parent))
	case "match_arm":
		return n.Field == "value" && r.isUnit(parent.Parent.Parent)
	case "block", "else_clause", "unsafe_block":
		return r.isUnit(parent)
	}
	return false
}
