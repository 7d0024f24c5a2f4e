package python

import (
	"fmt"
	"math"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// maxFolded bounds the text of a constant expression that is worked out.
const maxFolded = 100

// Compiled implements grammar.Folder. It knows the cases in which CPython is seen to make the same code of two mutants.
func (r *reader) Compiled(n *node, e g.Edit) (before, after string) {
	key := func(of *node, code string) string { return fmt.Sprint(of.Span, code) }
	truth := constantTokens[e.Text[:min(len(e.Text), len("False")+1)]]
	switch isDecided := e.Span == n.Span && (truth == g.True || truth == g.False); {
	case n.Parent.Is("for_statement") && (e.Text == "[]" || e.Text == "()"):
		return "", key(n, "()")
	case e.Span == n.Span && truth == g.Null && unwrap(n).Is("conditional_expression"):
		return "", key(unwrap(n), "None")
	case isDecided && n.Parent.Is("conditional_expression") && n.Previous().Is("if"):
		if truth == g.True && n.PreviousPart().Is("none") || truth == g.False && n.NextPart().Is("none") {
			return "", key(n.Parent, "None")
		}
	case n.Is("except_clause") && e.Text == "raise":
		return "", key(n, "raise")
	case e.Text == "pass" && leavesOnlyRaise(n):
		return "", key(n.Parent.Parent, "raise")
	case isDecided && n.Field == "condition" && n.Parent.Is("if_statement") && n.Parent.Child("alternative") == nil && opensHandler(n.Parent):
		if truth == g.False && leavesOnlyRaise(n.Parent) || truth == g.True && n.NextPart().First().Spells("raise") {
			return "", key(n.Parent.Parent.Parent, "raise")
		}
	}
	whole := constantAround(n)
	if whole == nil || !whole.Contains(e.Span) {
		return "", ""
	}
	edited, err := parser.Read(r.text[whole.Start:e.Start] + e.Text + r.text[e.End:whole.End])
	if err != nil {
		return "", ""
	}
	old, _ := fold(whole)
	changed, isConstant := fold(edited.Root.First().First())
	switch {
	case !isConstant:
		return "", ""
	case whole.Field == "condition":
		return key(whole, fmt.Sprint(old.value != 0)), key(whole, fmt.Sprint(changed.value != 0))
	}
	return key(whole, fmt.Sprint(old)), key(whole, fmt.Sprint(changed))
}

func opensHandler(statement *node) bool {
	return statement.PreviousPart() == nil && statement.Parent.Is("block") && statement.Parent.Parent.Is("except_clause")
}

func leavesOnlyRaise(statement *node) bool {
	return opensHandler(statement) && statement.NextPart().Spells("raise")
}

// constantAround returns the largest constant that holds n, if that is a calculation or a condition.
func constantAround(n *node) (whole *node) {
	for ; n != nil && len(n.Text) <= maxFolded; n = n.Parent {
		if _, isConstant := fold(n); !isConstant {
			break
		}
		whole = n
	}
	if whole != nil && (whole.Field == "condition" || whole.Any(func(part *node) bool { return part.Is("binary_operator") })) {
		return whole
	}
	return nil
}

type number struct {
	value   float64
	isFloat bool
}

// exactLimit is the size up to which a float64 holds every integer.
const exactLimit = 1 << 53

func fold(n *node) (result number, isConstant bool) {
	switch n = unwrap(n); {
	case n.Is("true", "false"):
		return number{value: map[bool]float64{true: 1}[n.Is("true")]}, true
	case n.Is("unary_operator") && n.Children[0].Is("-", "+"):
		result, isConstant = fold(n.Child("argument"))
		if n.Children[0].Is("-") && (result.value != 0 || result.isFloat) {
			result.value = -result.value
		}
	case n.Is("binary_operator"):
		left, isLeftConstant := fold(n.Children[0])
		right, isRightConstant := fold(n.Children[2])
		result, isConstant = calculate(n.Children[1].Kind, left, right), isLeftConstant && isRightConstant
	default:
		numeral := numeralOf(n)
		if isConstant = numeral != nil && numeral.Suffix == ""; !isConstant {
			return result, false
		}
		if result = (number{numeral.Float, numeral.Integer == nil}); !result.isFloat {
			result.value, _ = numeral.Integer.Float64()
		}
	}
	return result, isConstant && math.Abs(result.value) < exactLimit
}

// calculate returns NaN for an operation that it does not know, or that fails.
func calculate(operator string, left, right number) number {
	a, b, isFloat := left.value, right.value, left.isFloat || right.isFloat
	onBits := !isFloat && a >= 0 && b >= 0
	value := math.NaN()
	switch {
	case operator == "+":
		value = a + b
	case operator == "-":
		value = a - b
	case operator == "*":
		value = a * b
	case operator == "/":
		value, isFloat = a/b, true
	case operator == "**":
		value, isFloat = math.Pow(a, b), isFloat || b < 0
	case !onBits || b == 0 && (operator == "//" || operator == "%"):
	case operator == "//":
		value = float64(int64(a) / int64(b))
	case operator == "%":
		value = math.Mod(a, b)
	case operator == "<<":
		value = a * math.Exp2(b)
	case operator == ">>":
		value = math.Floor(a / math.Exp2(b))
	case operator == "|":
		value = float64(int64(a) | int64(b))
	case operator == "&":
		value = float64(int64(a) & int64(b))
	}
	if value == 0 && !isFloat {
		value = 0 // an integer has no negative zero
	}
	return number{value, isFloat}
}

// unreachable notes the code that the compiler drops: what follows a jump, and the block of `if False`.
func (r *reader) unreachable(n *node) {
	if n.Is("if_statement") && n.Child("condition").Spells("False", "0") {
		r.Noisy(n.Child("consequence").Span, g.SameCode)
	}
	if next := n.NextPart(); next != nil && n.Is("return_statement", "raise_statement", "break_statement", "continue_statement") {
		r.Noisy(syntax.Between(next.Start, n.Parent.End), g.SameCode)
	}
}
