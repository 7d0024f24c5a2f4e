package python

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// These return the kind of value that they take, so the code still runs without them.
var (
	droppedMethods = g.Set(strings.Fields(`strip lstrip rstrip lower upper casefold title capitalize replace removeprefix removesuffix
		zfill ljust rjust center expandtabs translate copy union difference intersection resolve absolute expanduser astimezone quantize
		filter exclude where order_by distinct limit offset dropna fillna drop_duplicates sort_values clip round`)...)
	unwrappedFunctions = g.Set(strings.Fields(`sorted reversed abs round copy.copy copy.deepcopy math.floor math.ceil html.escape re.escape
		shlex.quote urllib.parse.quote urllib.parse.quote_plus urllib.parse.unquote textwrap.dedent
		os.path.abspath os.path.normpath os.path.realpath os.path.expanduser os.path.basename`)...)
	// disorderly are the functions that give the same result whatever the order of their items, or whose object they are.
	disorderly = g.Set("len", "set", "frozenset", "sorted", "any", "all")
)

// wrapper finds the calls that can be left out of an expression. statement_removal has those that are a statement.
func (r *reader) wrapper(call *node) {
	function, arguments := call.Child("function"), call.Child("arguments")
	receiver, name, first := function.Child("object"), r.resolve(function), arguments.First()
	_, isOwn := r.callables[callable{name, false}]
	switch {
	case call.Parent.Is("expression_statement", "await", "decorator") || isOwn || r.isIdle(call):
	case receiver != nil && !r.isModule(receiver):
		if droppedMethods[lastName(function)] && !receiver.Spells("super()", "self", "cls") {
			r.DropLink(r.text, receiver, receiver.Next(), call)
		}
	case arguments.Is("generator_expression"):
		if name == "sorted" {
			r.Removable(g.Wrapper, call, function.Span, "list")
		}
	case unwrappedFunctions[name], isCopy(call):
		r.unwrapTo(call, first)
	case name == "filter":
		r.unwrapTo(call, first.NextPart())
	case (name == "min" || name == "max") && len(arguments.Parts()) == 2 && !first.NextPart().Is("keyword_argument"):
		r.unwrapTo(call, first)
		r.unwrapTo(call, first.NextPart())
	}
}

// isIdle finds the calls whose work the code around them undoes or repeats, as in `len(sorted(a))` and `int(a.strip())`.
func (r *reader) isIdle(call *node) bool {
	outer, isPlain := call.Parent.Parent, call.Child("arguments").First() == nil
	var user string
	if call.Parent.Is("argument_list") || call.Field == "object" && outer.Child("arguments").First() == nil {
		user = lastName(outer.Child("function"))
	}
	switch lastName(call.Child("function")) {
	case "sorted", "reversed", "copy":
		return call.Parent.Is("argument_list") && disorderly[user]
	case "replace": // argument_removal makes the same of it
		return call.Child("arguments").First().Is("keyword_argument") && call.Child("arguments").First().NextPart() == nil
	case "strip", "lstrip", "rstrip":
		return isPlain && slices.Contains([]string{"int", "float", "split", "strip"}, user)
	}
	return false
}

// isCopy finds `list(a)` and the like where the result outlives the statement, or the loop may change `a`.
func isCopy(call *node) bool {
	source := call.Child("arguments").First()
	return call.Child("function").Spells("list", "dict", "set") && source.Is("identifier", "attribute") && source.NextPart() == nil &&
		(call.Parent.Is("return_statement", "for_statement") || call.Parent.Is("assignment") && call.Parent.Child("left").Is("attribute"))
}

func (r *reader) unwrapTo(call, kept *node) {
	if kept == nil || kept.Is("keyword_argument", "integer", "float", "string") || isStarred(kept) {
		return
	}
	slot, text := slotOf(call), kept.Text
	if call.Parent.Is("list_splat", "dictionary_splat") {
		slot = bitOr
	}
	if text = g.Fit(text, bindingOf(kept), slot); text == kept.Text && strings.Contains(text, "\n") {
		text = "(" + text + ")"
	}
	r.Removable(g.Wrapper, call, call.Span, text)
}

// clauses keeps an operand that binds a name, and the guard of `a is not None and isinstance(a, T)`, which adds nothing.
func (r *reader) clauses(n *node) {
	left, right := n.Children[0], n.Children[2]
	isIdle := false
	if subject, ok := strings.CutSuffix(left.Text, " is not None"); ok && n.Children[1].Is("and") {
		isIdle = right.Child("function").Spells("isinstance") && right.Child("arguments").First().Spells(subject)
	}
	if !isIdle && !strings.Contains(left.Text, ":=") {
		r.DropLeft(n, right.Text)
	}
	if !strings.Contains(right.Text, ":=") {
		r.DropRight(r.text, n)
	}
}

var (
	askingName  = regexp.MustCompile(`^_*(is|has|can|should|was)_|^is(instance|subclass|digit|alpha|alnum|upper|lower|space|file|dir)$|^__(eq|ne|lt|le|gt|ge|contains|bool)__$`)
	truthMakers = g.Set("bool", "hasattr", "callable", "startswith", "endswith", "exists")
)

func isTruth(n *node) bool {
	switch n = unwrap(n); {
	case n.Is("boolean_operator"):
		return isTruth(n.LastChild())
	case n.Is("call"):
		name := lastName(n.Child("function"))
		return truthMakers[name] || n.Child("function").Spells("any", "all") || askingName.MatchString(name)
	}
	return n.Is("comparison_operator", "not_operator")
}

// result adds the sites of what a function or a lambda returns.
func result(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) {
		r.Add(siteOf(role, n))
		function := n.Within("function_definition", "lambda")
		asks := function.Child("return_type").Spells("bool") || askingName.MatchString(lastName(function.Child("name")))
		if (asks || isTruth(n)) && !n.Spells("False", "None", "NotImplemented") {
			r.Add(siteOf(g.Predicate, n))
		}
	}
}

var lockName = regexp.MustCompile(`(?i:(^|[._])(r|w|rw|file)?lock(ed|s)?($|[._(\[])|mutex|semaphore|(^|\.)(atomic|transaction)\()|[a-z]Lock\b`)

// lock leaves alone a context that gives a value, which the block needs.
func (r *reader) lock(item *node) {
	value, clause := item.Child("value"), item.Parent
	if subject, _, _ := strings.Cut(value.Text, "("); value.Is("as_pattern") || !lockName.MatchString(subject+"(") {
		return
	}
	if len(clause.Parts()) > 1 {
		r.Removable(g.Lock, item, g.WithComma(r.text, item), "")
	} else {
		r.Removable(g.Lock, item, syntax.Between(clause.Parent.Start, clause.End), "if True")
	}
}

// deletion leaves alone the `del` of plain names, which only tidies up.
func (r *reader) deletion(n *node) {
	if n.Any(func(target *node) bool { return target.Is("subscript", "attribute") }) {
		r.Removable(g.Effect, n, n.Span, "pass")
	}
}

func (r *reader) await(n *node) { r.Removable(g.Await, n, n.Span, n.First().Text) }

// spread leaves a literal's only item to the operator that empties it.
func (r *reader) spread(n *node) {
	before, after := n.PreviousPart(), n.NextPart()
	switch {
	case !isStarred(n) || before == nil && after == nil || isTarget(n.Parent):
	case n.Parent.Is("tuple") && before == nil && after.NextPart() == nil:
		r.Removable(g.Spread, n, n.Parent.Span, "("+after.Text+",)")
	case n.Parent.Is("tuple") && after == nil:
		r.Removable(g.Spread, n, syntax.Between(n.Start, g.WithComma(r.text, n).End), "")
	default:
		r.Removable(g.Spread, n, g.WithComma(r.text, n), "")
	}
}
