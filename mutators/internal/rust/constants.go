package rust

import (
	"math/big"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// A constant is the value of an integer expression, or nil if the file does not show it.
type constant = *big.Int

// maxBits is more than any integer type holds, and keeps the arithmetic quick.
const maxBits = 256

func (r *reader) valueOf(n *node) constant { return r.constants.Get(n, r.findValue) }

func (r *reader) findValue(n *node) constant {
	switch {
	case n.Is("integer_literal"):
		return integerOf(n.Text)
	case n.Is("char_literal") && len(n.Text) == len("b'0'") && n.Text[0] == 'b':
		return big.NewInt(int64(n.Text[2]))
	case n.Is("parenthesized_expression"):
		return r.valueOf(n.First())
	case isNegation(n):
		return calculate("-", new(big.Int), r.valueOf(n.First()))
	case n.Is("binary_expression"):
		return calculate(n.Child("operator").Kind, r.valueOf(n.Child("left")), r.valueOf(n.Child("right")))
	case n.Is("scoped_identifier") && integerBits[lastName(n.Child("path"))] > 0:
		least, most := rangeOf(lastName(n.Child("path")))
		return map[string]constant{"MIN": least, "MAX": most}[lastName(n)]
	case n.Is("identifier", "scoped_identifier"):
		if declaration := r.declarationOf(n); declaration.Is("const_item") {
			return r.valueOf(declaration.Child("value"))
		}
	}
	return nil
}

func isNegation(n *node) bool {
	return n.Is("unary_expression", "negative_literal") && n.Children[0].Is("-")
}

func integerOf(text string) constant {
	digits, negative := strings.CutPrefix(strings.Trim(text, "() "), "-")
	numeral := numeralOf(digits)
	switch {
	case numeral == nil || numeral.Integer == nil || strings.HasPrefix(numeral.Suffix, "f"):
		return nil
	case negative:
		return numeral.Integer.Neg(numeral.Integer)
	}
	return numeral.Integer
}

var operations = map[string]func(result, a, b *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
	"<<": func(result, a, b *big.Int) *big.Int { return result.Lsh(a, uint(min(b.Uint64(), maxBits))) },
	">>": func(result, a, b *big.Int) *big.Int { return result.Rsh(a, uint(min(b.Uint64(), maxBits))) },
}

func calculate(operator string, a, b constant) constant {
	operation := operations[operator]
	if operation == nil || a == nil || b == nil || max(a.BitLen(), b.BitLen()) > maxBits || divides(operator) && b.Sign() == 0 {
		return nil
	}
	return operation(new(big.Int), a, b)
}

func divides(operator string) bool { return operator == "/" || operator == "%" }

// rangeOf returns nil for a type that is not known.
func rangeOf(integerType string) (least, most constant) {
	if integerType == "" {
		return nil, nil
	}
	one, bits := big.NewInt(1), integerBits[integerType]
	least = new(big.Int)
	if integerType[0] == 'i' {
		bits--
		least.Neg(least.Lsh(one, bits))
	}
	most = new(big.Int).Lsh(one, bits)
	return least, most.Sub(most, one)
}

// integerType returns the type of an integer expression, from itself or from its place, or "".
func (r *reader) integerType(n *node) string { return r.integerTypes.Get(n, r.findIntegerType) }

func (r *reader) findIntegerType(n *node) string {
	parent := n.Parent
	for _, name := range []string{r.typeOf(n), typeName(r.expectedType(n))} {
		if integerBits[name] > 0 {
			return name
		}
	}
	isAmount := n.Field == "right" && operatorOf(parent).Is("<<", ">>", "<<=", ">>=")
	switch {
	case isAmount:
		return ""
	case isRepeatCount(n), parent.Is("index_expression") && n != parent.First():
		return "usize"
	case parent.Is("match_pattern") && n.Field == "":
		return r.integerOnly(parent.Within("match_expression").Child("value"))
	case parent.Is("compound_assignment_expr", "binary_expression") && bindingOf(parent) <= comparison:
		return r.integerOnly(parent.Child(map[string]string{"left": "right", "right": "left"}[n.Field]))
	case !isNegation(parent) && !parent.Is("binary_expression", "parenthesized_expression", "range_expression", "range_pattern", "or_pattern"):
		return ""
	}
	return r.integerType(parent)
}

func (r *reader) integerOnly(n *node) string {
	if name := r.typeOf(n); integerBits[name] > 0 {
		return name
	}
	return ""
}

// Allows implements grammar.Reader. It refuses the values that the compiler would.
func (r *reader) Allows(n *node, e g.Edit) bool {
	switch {
	case isString(n):
		return e.Keeps || !isFormatWithArguments(n)
	case operatorOf(n) != nil && e.Span == operatorOf(n).Span:
		return r.acceptsOperator(n, strings.TrimRight(e.Text, "= "))
	case e.Span == n.Span && isNegation(n) && e.Keeps:
		return r.accepts(n, r.valueOf(n.First()))
	case e.Span == n.Span:
		return r.accepts(n, integerOf(e.Text))
	}
	return true
}

// acceptsOperator reports whether the compiler would take n with another operator.
func (r *reader) acceptsOperator(n *node, operator string) bool {
	right := r.valueOf(n.Child("right"))
	if right != nil && right.Sign() == 0 && divides(operator) {
		return false
	}
	return r.accepts(n, calculate(operator, r.valueOf(n.Child("left")), right))
}

// accepts reports whether the compiler would take n, and the constant expressions around it, if n had another value.
func (r *reader) accepts(n *node, value constant) bool {
	if value == nil {
		return true
	}
	least, most := rangeOf(r.integerType(n))
	for ; value != nil; n = n.Parent {
		parent := n.Parent
		// 128 is too large for an i8, and -128 is not.
		if least != nil && !isNegation(parent) && (value.Cmp(least) < 0 || value.Cmp(most) > 0) {
			return false
		}
		switch operator := operatorOf(parent); {
		case parent.Is("parenthesized_expression"):
		case isNegation(parent):
			value = new(big.Int).Neg(value)
		case operator != nil && n.Field == "left":
			value = calculate(operator.Kind, value, r.valueOf(parent.Child("right")))
		case operator != nil:
			if !r.acceptsRightOperand(parent, value) {
				return false
			}
			if operator.Is("<<", ">>") {
				least, most = rangeOf(r.integerType(parent))
			}
			value = calculate(operator.Kind, r.valueOf(parent.Child("left")), value)
		default:
			return r.placeAccepts(n, value)
		}
	}
	return true
}

func (r *reader) acceptsRightOperand(n *node, value constant) bool {
	operator := strings.TrimSuffix(n.Child("operator").Kind, "=")
	if operator != "<<" && operator != ">>" {
		return !divides(operator) || value.Sign() != 0
	}
	bits := int64(integerBits[r.integerType(n.Child("left"))])
	if old := r.valueOf(n.Child("right")); bits == 0 && old != nil { // take the narrowest of the usual types that the old amount suits
		for bits = 32; bits <= old.Int64() && bits < maxBits; {
			bits *= 2
		}
	}
	return value.Sign() >= 0 && (bits == 0 || value.Cmp(big.NewInt(bits)) < 0)
}

func (r *reader) placeAccepts(n *node, value constant) bool {
	switch parent := n.Parent; {
	case parent.Is("const_item", "let_declaration"):
		name := lastName(parent.Child("name")) + lastName(parent.Child("pattern"))
		return !r.lengths[name] && (value.Sign() != 0 || !r.divisors[name])
	case parent.Is("array_expression") && isRepeatCount(n):
		return r.mayResize(parent) && (value.Sign() > 0 || !parent.Parent.Is("let_declaration"))
	case parent.Is("enum_variant"):
		return r.discriminants.Get(parent.Parent, r.discriminantsOf).accept(parent, value)
	case parent.Is("range_pattern"):
		low, high := r.valueOf(parent.Child("left")), value
		if n.Field == "left" {
			low, high = value, r.valueOf(parent.Child("right"))
		}
		return low == nil || high == nil || low.Cmp(high) < 0 || low.Cmp(high) == 0 && !parent.Children[1].Is("..")
	case parent.Is("index_expression") && n != parent.First():
		length := r.lengthOf(r.declarationOf(parent.First()))
		return length == nil || value.Cmp(length) < 0
	}
	return true
}

// lengthOf returns the length of a declared array.
func (r *reader) lengthOf(declaration *node) constant {
	for _, shape := range []*node{declaration.Child("type"), declaration.Child("value")} {
		if length := shape.Child("length"); length != nil {
			return r.valueOf(length)
		}
	}
	return nil
}
