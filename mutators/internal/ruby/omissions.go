package ruby

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// droppedMethods return the kind of value that they are called on, so the code still runs without them.
var droppedMethods = g.Set(strings.Fields(`strip lstrip rstrip chomp squish squeeze downcase upcase capitalize gsub sub tr delete_prefix delete_suffix
	ljust rjust dup clone deep_dup sort sort_by uniq compact reverse flatten select reject filter merge except abs round floor ceil clamp utc
	where order limit distinct`)...)

// wrapper finds the calls that can be left out of an expression. statement_removal has those whose value is not used.
func (r *reader) wrapper(call *node) {
	receiver := call.Child("receiver")
	isUnused := isStatement(call) && resultOf(call) == nil
	isModule := receiver.Is("self") || receiver.Is("constant", "scope_resolution") && receiver.Text != strings.ToUpper(receiver.Text)
	if droppedMethods[call.Child("method").Text] && !isUnused && !isModule {
		r.DropLink(r.text, receiver, call.Child("operator"), call)
	}
}

// clauses keeps an operand that assigns, and the one without which only a jump would be left.
func (r *reader) clauses(n *node) {
	left, right := n.Child("left"), n.Child("right")
	if kept := right.Text; !unwrap(left).Is("assignment") && !isExit(unwrap(right)) {
		if n.Parent.Is("argument_list") && isBareList(n.Parent) && unclearStart.MatchString(kept) || right.Is("unary") && right.Child("operator").Spells("not") {
			kept = "(" + kept + ")"
		}
		r.DropLeft(n, kept)
	}
	if !unwrap(right).Is("assignment") {
		r.DropRight(r.text, n)
	}
}

func isTruth(n *node) bool {
	switch n = unwrap(n); {
	case n.Is("binary") && bindingOf(n) <= conjunction:
		return isTruth(n.Child("right"))
	case n.Is("binary"):
		return bindingOf(n) <= comparison && !n.Child("operator").Spells("<=>")
	}
	return prefixOf(n) == g.Not || strings.HasSuffix(textOf(n.Child("method")), "?")
}

// predicate takes a result of a method or a block, if that is a truth value.
func (r *reader) predicate(n, owner *node) {
	if s := r.siteOf(g.Predicate, n); s.Token == g.Other && (isTruth(n) || strings.HasSuffix(textOf(owner.Child("name")), "?")) {
		r.Add(s)
	}
}

// lock runs the block by a method that every object has.
func (r *reader) lock(call *node) {
	if method := call.Child("method"); method.Spells("synchronize", "with_lock", "transaction") && call.Child("block") != nil && call.Child("block").Child("parameters") == nil && argumentsOf(call) == nil {
		r.Removable(g.Lock, method, method.Span, "yield_self")
	}
}

// spread leaves a literal's only item to the operator that empties it.
func (r *reader) spread(n *node) {
	if !n.Parent.Is("array", "hash") {
		return
	}
	if before := n.PreviousPart(); n.NextPart() != nil {
		r.Removable(g.Spread, n, g.WithComma(r.text, n), "")
	} else if before != nil {
		r.Removable(g.Spread, n, syntax.Between(before.End, n.End), "")
	}
}

// namingMethods take the name of a method or a variable, so that another name only raises.
var namingMethods = g.Set(strings.Fields(`send __send__ public_send method instance_method define_method define_singleton_method alias_method
	attr_reader attr_writer attr_accessor remove_method undef_method instance_variable_get instance_variable_set const_get reduce inject
	enum_for to_enum`)...)

// symbol leaves alone the names of methods, and the arguments of the declarations in a class's body.
func (r *reader) symbol(n *node) {
	if call := n.Parent.Parent; n.Parent.Is("block_argument") || n.Parent.Is("argument_list") && call.Is("call") &&
		(namingMethods[textOf(call.Child("method"))] || n.Within("method", "singleton_method", "block", "do_block") == nil) {
		return
	}
	r.Add(g.Site{Role: g.Symbol, Span: syntax.Between(n.Start+len(":"), n.End)})
}
