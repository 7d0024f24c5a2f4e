package mutators

import (
	"slices"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

// An Operator is one kind of change.
type Operator struct {
	Name, Doc string
	Aliases   []string // its names in other tools
	Default   bool     // false if it is off unless named

	rules rules
}

type (
	rules  map[g.Role]editor
	editor func(w writer, s *g.Site) []g.Edit
	swaps  map[g.Token]g.Token
)

// Operators lists every operator. Of two that make the same mutant, the earlier one names it.
func Operators() []Operator {
	list := slices.Clone(operators)
	for i := range list {
		list[i].Aliases = slices.Clone(list[i].Aliases)
	}
	return list
}

var (
	arithmetic = swaps{
		g.Add: g.Subtract, g.Subtract: g.Add, g.Multiply: g.Divide, g.Divide: g.Multiply,
		g.Remainder: g.Multiply, g.FloorDivide: g.Divide, g.Power: g.Multiply,
	}
	bitwise  = both(g.BitAnd, g.BitOr, g.ShiftLeft, g.ShiftRight).and(g.BitXor, g.BitAnd)
	booleans = both(g.True, g.False)
)

const on, off = true, false

var operators = slices.Concat(firstOperators, laterOperators)

// firstOperators get their IDs before all others, so that no later operator can take or shift an ID that a user has stored.
var firstOperators = []Operator{
	{"arithmetic", "`+`↔`-`, `*`↔`/`, `%`→`/`, `//`→`/`, `**`→`*`",
		[]string{"binop_swap", "swap_arithmetic", "ArithmeticOperator"}, on,
		rules{g.Binary: arithmetic.binary}},
	{"bitwise", "`&`↔`|`, `^`→`&`, `<<`↔`>>`",
		[]string{"binop_swap"}, on,
		rules{g.Binary: bitwise.binary}},
	{"boundary", "`<`↔`<=`, `>`↔`>=`",
		[]string{"compop_swap", "EqualityOperator"}, on,
		rules{g.Binary: both(g.Less, g.LessOrEqual, g.Greater, g.GreaterOrEqual).binary}},
	{"equality", "`==`↔`!=`, `is`↔`is not`, `in`↔`not in`",
		[]string{"compop_swap", "negate_equality", "EqualityOperator"}, on,
		rules{g.Binary: both(g.Equal, g.NotEqual, g.Identical, g.NotIdentical, g.In, g.NotIn).binary}},
	{"comparison_negation", "`<`↔`>=`, `>`↔`<=`",
		[]string{"EqualityOperator"}, off,
		rules{g.Binary: both(g.Less, g.GreaterOrEqual, g.Greater, g.LessOrEqual).binary}},
	{"comparison_mirror", "`<`↔`>`, `<=`↔`>=`",
		[]string{"swap_comparison"}, off,
		rules{g.Binary: both(g.Less, g.Greater, g.LessOrEqual, g.GreaterOrEqual).binary}},
	{"logical", "`and`↔`or`, `??`→`&&`",
		[]string{"boolop_swap", "swap_logical", "LogicalOperator"}, on,
		rules{g.Binary: both(g.And, g.Or).and(g.Coalesce, g.And).binary}},
	{"boolean", "true↔false",
		[]string{"name_swap", "swap_boolean", "BooleanLiteral"}, on,
		rules{g.Boolean: booleans.token}},
	{"unary", "drop `not` or `~`; `+x`↔`-x`",
		[]string{"unary_removal", "unary_swap", "UnaryOperator"}, on,
		rules{g.Prefix: each(dropNegation, both(g.Plus, g.Minus).token)}},
	{"increment", "`++`↔`--`",
		[]string{"UpdateOperator"}, on,
		rules{g.Step: both(g.Increment, g.Decrement).token}},
	{"compound_assignment", "`+=`↔`-=` and the like; `+=`→`=`",
		[]string{"augop_swap", "augassign_to_assign", "AssignmentOperator"}, on,
		rules{g.Compound: each(arithmetic.compound, bitwise.compound, put(g.Assign))}},
	{"number", "n→n+1; n→0",
		[]string{"number_mutation", "constant_replacement", "swap_integer"}, on,
		rules{g.Number: each(addOne, zero)}},
	{"number_sign", "n→-n",
		[]string{"constant_replacement"}, off,
		rules{g.Number: negative}},
	{"string", "`\"a\"`→`\"\"`, `\"\"`→`\"mutbox\"`",
		[]string{"string_emptying", "empty_string", "StringLiteral"}, on,
		rules{g.String: emptyOrFill}},
	{"string_wrap", "`\"a\"`→`\"XXaXX\"`",
		[]string{"string_mutation"}, off,
		rules{g.String: wrapString}},
	{"collection", "empty a list, tuple, set or map literal",
		[]string{"ArrayDeclaration", "ObjectLiteral"}, on,
		rules{g.Collection: remove}},
	{"condition", "make the condition of an if or a ternary true, and false",
		[]string{"condition_replacement", "ConditionalExpression"}, on,
		rules{g.Condition: each(put(g.True), put(g.False))}},
	{"condition_negation", "`c`→`not c`",
		nil, off,
		rules{g.Condition: negate}},
	{"branch_swap", "exchange the arms of an if/else or a ternary",
		[]string{"ternary_swap", "flip_conditional"}, off,
		rules{g.Branches: exchange}},
	{"loop", "run a loop zero times",
		[]string{"loop_mutation"}, on,
		rules{g.LoopCondition: put(g.False), g.LoopItems: put(g.NoItems)}},
	{"loop_control", "`break`↔`continue`",
		[]string{"keyword_swap"}, on,
		rules{g.Jump: both(g.Break, g.Continue).token}},
	{"case_removal", "drop one arm of a match",
		[]string{"match_case_removal"}, on,
		rules{g.Arm: remove}},
	{"statement_removal", "drop a call, an assignment or a raise",
		[]string{"statement_deletion", "remove_statement"}, on,
		rules{g.Statement: remove}},
	{"guard_removal", "drop an if that only returns or raises",
		[]string{"remove_guard_clause"}, off,
		rules{g.Guard: remove}},
	{"handler_removal", "drop an exception handler; the only one raises again instead",
		[]string{"remove_error_handler"}, on,
		rules{g.Handler: remove}},
	{"exception_type", "widen the caught type",
		nil, on,
		rules{g.CaughtType: swaps{g.Other: g.AnyError, g.AnyError: g.AnyThrowable}.token}},
	{"return_value", "return null",
		[]string{"null_return"}, on,
		rules{g.Returned: put(g.Null)}},
	{"early_return", "return at once, so that the body is skipped",
		[]string{"inject_early_return", "BlockStatement"}, off,
		rules{g.Body: startWith(g.Return)}},
	{"assignment", "assign null; null→`\"mutbox\"`",
		[]string{"assignment_mutation"}, on,
		rules{g.Assigned: toggleNull}},
	{"lambda", "make a lambda return null",
		[]string{"lambda_mutation", "ArrowFunction"}, on,
		rules{g.LambdaBody: put(g.Null)}},
	{"default_argument", "change a parameter's default",
		[]string{"default_arg"}, on,
		rules{g.Default: changeValue}},
	{"argument_removal", "drop one argument",
		[]string{"arg_removal"}, on,
		rules{g.Argument: remove}},
	{"argument_null", "pass null for one argument",
		[]string{"replace_arg_with_null"}, off,
		rules{g.ArgumentValue: put(g.Null)}},
	{"keyword_name", "`dict(a=1)`→`dict(aXX=1)`",
		[]string{"dict_kwarg"}, on,
		rules{g.Key: rename}},
	{"method_swap", "`lower`↔`upper`, `lstrip`↔`rstrip`, `find`↔`rfind`, `min`↔`max`, `any`↔`all`, `deepcopy`→`copy` and the like",
		[]string{"MethodExpression"}, on,
		rules{g.Callee: counterpart}},
	{"slice", "drop a slice's start, stop or step",
		[]string{"slice_index_removal"}, on,
		rules{g.SliceBound: remove}},
	{"optional_chaining", "`a?.b`→`a.b`",
		[]string{"OptionalChaining"}, on,
		rules{g.OptionalChain: remove}},
	{"decorator_removal", "drop one decorator",
		nil, on,
		rules{g.Decorator: remove}},

	onPatterns("anchor_removal", "drop `^`, `$`, `\\A` or `\\Z`", regex.RemoveAnchor),
	onPatterns("boundary_removal", "drop `\\b` or `\\B`", regex.RemoveBoundary),
	onPatterns("charclass_negation", "`[ab]`↔`[^ab]`", regex.NegateClass),
	onPatterns("charclass_child_removal", "`[ab]`→`[a]`, `[b]`", regex.RemoveClassMember),
	onPatterns("dot_to_charclass", "`.`→`[.]`", regex.NarrowDot),
	onPatterns("shorthand_negation", "`\\d`↔`\\D`, `\\s`↔`\\S`, `\\w`↔`\\W`", regex.NegateShorthand),
	onPatterns("quantifier_removal", "`a+`→`a`", regex.RemoveQuantifier),
	onPatterns("quantifier_change", "`+`↔`*`, `?`→`*`; move a bound of `{n,m}` by one", regex.ChangeQuantifier),
	onPatterns("lookaround_negation", "`(?=`↔`(?!`, `(?<=`↔`(?<!`", regex.NegateLookaround),
	onPatterns("alternation_removal", "`a|b`→`a`, `b`", regex.RemoveAlternative),
	onPatterns("group_to_noncapturing", "`(a)`→`(?:a)`", regex.StopCapturing),
}

// lastResort is the operator that applies only to a function in which the default ones find nothing.
const lastResort = "function_body"

// A new operator goes at the end of laterOperators.
var laterOperators = []Operator{
	{"call_removal", "drop a call that sorts, filters, copies, trims, escapes or limits a value: `sorted(a)`→`a`, `a.strip()`→`a`",
		[]string{"MethodExpression"}, on,
		rules{g.Wrapper: remove}},
	{"operand_removal", "`a and b`→`a`, `b`; the same for `or` and `??`",
		[]string{"ConditionalExpression"}, on,
		rules{g.Clause: remove}},
	{"predicate", "make a function that returns a truth value return true",
		[]string{"ConditionalExpression"}, on,
		rules{g.Predicate: put(g.True)}},
	{"lock_removal", "run a block without its lock or transaction",
		nil, on,
		rules{g.Lock: remove}},
	{"effect_removal", "drop a `del` or a `yield`",
		nil, on,
		rules{g.Effect: remove}},
	{"await_removal", "`await a`→`a`",
		nil, on,
		rules{g.Await: remove}},
	{"spread_removal", "`[*a, b]`→`[b]`, `{**a, **b}`→`{**a}`",
		nil, on,
		rules{g.Spread: remove}},
	{"prop_removal", "drop one prop of a JSX element",
		nil, on,
		rules{g.Prop: remove}},
	{"symbol", "`:a`→`:mutbox`",
		nil, on,
		rules{g.Symbol: refill}},
	{lastResort, "skip the body of a function that has no other mutant",
		[]string{"BlockStatement"}, on,
		rules{g.Body: startWith(g.Return, g.Escape), g.ShortBody: remove}},
}

func onPatterns(name, doc string, rule regex.Rule) Operator {
	return Operator{"regex_" + name, doc, []string{"Regex"}, on, rules{g.Pattern: rewritePattern(rule)}}
}

// both swaps each pair of tokens in both directions.
func both(pairs ...g.Token) swaps {
	table := swaps{}
	for pair := range slices.Chunk(pairs, 2) {
		table[pair[0]], table[pair[1]] = pair[1], pair[0]
	}
	return table
}

func (table swaps) and(from, to g.Token) swaps {
	table[from] = to
	return table
}
