package rust

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// integerBits holds the width of each integer type.
var integerBits = map[string]uint{
	"u8": 8, "u16": 16, "u32": 32, "u64": 64, "u128": 128, "usize": 64,
	"i8": 8, "i16": 16, "i32": 32, "i64": 64, "i128": 128, "isize": 64,
}

var containers = g.Set("Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "BinaryHeap", "LinkedList")

// typeName returns the name of a type without its path, arguments and references; a slice or an array is "[]".
func typeName(t *node) string {
	for t.Is("reference_type") {
		t = t.Child("type")
	}
	if t.Is("array_type") {
		return "[]"
	}
	return lastName(t)
}

// typeArgument returns the first type between the angle brackets of t, or the type of its elements, or nil.
func typeArgument(t *node) *node {
	for t.Is("reference_type") {
		t = t.Child("type")
	}
	if t.Is("array_type") {
		return t.Child("element")
	}
	argument := t.Child("type_arguments").First()
	for argument.Is("lifetime") {
		argument = argument.NextPart()
	}
	return argument
}

func isSlice(t *node) bool {
	return t.Is("reference_type") && t.Child("type").Is("array_type") && t.Child("type").Child("length") == nil
}

// zeroOf spells the zero value of a type, or returns "".
func (r *reader) zeroOf(t *node) string {
	name := lastName(t)
	switch {
	case t == nil, r.ownTypes[name]:
		return ""
	case integerBits[name] > 0:
		return "0"
	case t.Is("unit_type"):
		return "()"
	case t.Is("tuple_type"):
		return r.zeroTuple(t)
	case isSlice(t) && t.Child("type").Previous().Is("mutable_specifier"):
		return "&mut []"
	case isSlice(t):
		return "&[]"
	case t.Is("reference_type") && t.Child("type").Spells("str") && !t.Child("type").Previous().Is("mutable_specifier"):
		return `""`
	case name == "String":
		return t.Text + "::new()"
	case containers[name] && t.Is("generic_type") && strings.HasPrefix(name, "Hash"): // `new` is only for the usual hasher
		return "Default::default()"
	case containers[name] && t.Is("generic_type"):
		return t.Child("type").Text + "::new()"
	case name == "Result" && strings.HasSuffix(t.Text, "fmt::Result"):
		return "Ok(())"
	case name == "Result":
		if value := r.zeroOf(typeArgument(t)); value != "" {
			return "Ok(" + value + ")"
		}
	}
	return plainZeros[name]
}

var plainZeros = map[string]string{"f32": "0.0", "f64": "0.0", "bool": "false", "char": `'\0'`, "Option": "None"}

func (r *reader) zeroTuple(t *node) string {
	var zeros []string
	for _, part := range t.Parts() {
		zero := r.zeroOf(part)
		if zero == "" {
			return ""
		}
		zeros = append(zeros, zero)
	}
	if len(zeros) == 1 && t.LastChild().Previous().Is(",") {
		zeros[0] += ","
	}
	return "(" + strings.Join(zeros, ", ") + ")"
}

var zeroSpellings = regexp.MustCompile(`^(0[0_.]*([iuf]\w+)?|false|None|\(\)|&?(mut )?(vec!)?\[\]|b?""(\.\w+\(\))?|String::from\(""\)|[\w:]+::(new|default)\(\))$`)

// isZero reports whether an expression is a zero value in any spelling.
func isZero(n *node) bool {
	if n = unwrap(n); calledName(n) == "Ok" && n.Child("arguments").First() != nil {
		return isZero(n.Child("arguments").First())
	}
	if n.Is("tuple_expression") {
		return allParts(n, isZero)
	}
	return zeroSpellings.MatchString(n.Text)
}

func allParts(n *node, test func(*node) bool) bool {
	return !slices.ContainsFunc(n.Parts(), func(part *node) bool { return !test(part) })
}

// resultTypes holds what the standard library's best-known methods and macros return.
var resultTypes = map[string]string{
	"len": "usize", "count": "usize", "capacity": "usize", "len_utf8": "usize", "size_of": "usize",
	"to_string": "String", "to_owned": "String", "to_lowercase": "String", "to_uppercase": "String", "format": "String",
	"now": "Instant", "elapsed": "Duration",
}

// typeOf returns the typeName of an expression as far as the file shows it, or "".
func (r *reader) typeOf(n *node) string {
	if n == nil {
		return ""
	}
	return r.types.Get(n, r.findType)
}

func (r *reader) findType(n *node) string {
	switch n.Kind {
	case "integer_literal", "float_literal":
		if numeral := numeralOf(n.Text); numeral != nil {
			return numeral.Suffix
		}
	case "string_literal", "raw_string_literal":
		return "str"
	case "char_literal":
		if n.Text[0] == 'b' {
			return "u8"
		}
	case "type_cast_expression":
		return typeName(n.Child("type"))
	case "parenthesized_expression", "unary_expression", "reference_expression":
		return r.typeOf(lastPart(n))
	case "binary_expression":
		return r.typeOfBinary(n)
	case "index_expression":
		if !lastPart(n).Is("range_expression") {
			return typeName(typeArgument(r.declarationOf(n.First()).Child("type")))
		}
	case macroCall:
		return resultTypes[macroName(n)]
	case "call_expression":
		if function, own := r.functions[calledName(n)]; own {
			return typeName(function.Child("return_type"))
		}
		if owner := lastName(n.Child("function").Child("path")); owner == "String" || owner == "Duration" || integerBits[owner] > 0 {
			return owner
		}
		return resultTypes[calledName(n)]
	case "scoped_identifier", "identifier", "field_expression":
		if owner := lastName(n.Child("path")); integerBits[owner] > 0 && lastName(n) != "BITS" {
			return owner
		}
		return r.declaredType(r.declarationOf(n))
	}
	return ""
}

func (r *reader) declaredType(declaration *node) string {
	if t := declaration.Child("type"); t != nil {
		return typeName(t)
	}
	return r.typeOf(declaration.Child("value"))
}

func (r *reader) typeOfBinary(n *node) string {
	left, right := r.typeOf(n.Child("left")), r.typeOf(n.Child("right"))
	switch binding := bindingOf(n); {
	case binding <= comparison:
		return "bool"
	case isMoment(left) && isMoment(right):
		return "Duration"
	case left != "" || binding == shift:
		return left
	}
	return right
}

func isMoment(name string) bool { return name == "Instant" || name == "SystemTime" }

func lastPart(n *node) *node {
	last := n.LastChild()
	if last.Named {
		return last
	}
	return last.PreviousPart()
}

// expectedType returns the type that the code around an expression declares for it, or nil.
func (r *reader) expectedType(n *node) *node {
	if returned := r.results[n]; returned != nil {
		return returned
	}
	switch parent := n.Parent; {
	case parent.Is("let_declaration", "const_item", "static_item") && n.Field == "value":
		return parent.Child("type")
	case parent.Is("assignment_expression") && n.Field == "right" && !parent.Parent.Is("arguments"):
		return r.declarationOf(parent.Child("left")).Child("type")
	case parent.Is("field_initializer"):
		return r.fields[parent.Child("field").Text].Child("type")
	case parent.Is("parenthesized_expression", "reference_expression"):
		return r.expectedType(parent)
	case parent.Is("array_expression") && n.Field != "length":
		return typeArgument(r.expectedType(parent))
	case parent.Is("tuple_expression"):
		if tuple := r.expectedType(parent); tuple.Is("tuple_type") {
			return counterpart(n, tuple.First())
		}
	case parent.Is("arguments"):
		return r.parameterType(n)
	}
	return nil
}

func (r *reader) parameterType(argument *node) *node {
	call := argument.Parent.Parent
	name := calledName(call)
	if name == "Some" || name == "Ok" || macroName(call) == "vec" && !isRepeatCount(argument) {
		return typeArgument(r.expectedType(call))
	}
	first := r.functions[name].Child("parameters").First()
	if first.Is("self_parameter") != call.Child("function").Is("field_expression") {
		return nil
	}
	if first.Is("self_parameter") {
		first = first.NextPart()
	}
	return counterpart(argument, first).Child("type")
}

// counterpart returns the node that stands as far after first as n does in its own list, or nil.
func counterpart(n, first *node) *node {
	for n = n.PreviousPart(); n != nil && first != nil; n = n.PreviousPart() {
		first = first.NextPart()
	}
	return first
}

// isRepeatCount finds the n of `[x; n]` and `vec![x; n]`.
func isRepeatCount(n *node) bool { return n.Previous().Spells(";") }
