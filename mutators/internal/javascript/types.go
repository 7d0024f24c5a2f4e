package javascript

import (
	"cmp"

	g "mutbox/mutators/internal/grammar"
)

// types holds what the annotations of one TypeScript file show. It is no type checker: it looks
// at no other file, and a wrong guess only costs a mutant that does not compile, or one too few.
type types struct {
	// declared holds the variables, parameters, fields and functions of each block, function and class.
	declared map[binding]*node
	// named holds the aliases and interfaces.
	named map[string]*node
	// properties holds, by name, the last property of any interface, object type or class.
	properties map[string]*node
	// literals are the strings that are a type of their own.
	literals map[string]bool
	// returnsValue holds the functions that have a `return` with a value.
	returnsValue map[*node]bool
	// defaults holds the default arm of each switch's body.
	defaults map[*node]*node
	// uses holds the offsets of the references that a test can narrow, in order.
	uses map[string][]int

	// These remember answers, which keeps long chains of operators and aliases linear.
	zeroes    g.Memo[*node, zeroes]
	guessed   g.Memo[*node, string]
	narrowing g.Memo[*node, bool]
}

// A binding is a name in the node that is its scope.
type binding struct {
	scope *node
	name  string
}

var scopeKinds = append([]string{"program", "statement_block", "for_statement", "class_body"}, functionKinds...)

func learnTypes(root *node) *types {
	t := &types{
		declared: map[binding]*node{}, named: map[string]*node{}, properties: map[string]*node{}, literals: map[string]bool{},
		returnsValue: map[*node]bool{}, defaults: map[*node]*node{}, uses: map[string][]int{},
	}
	root.Walk(t.learn)
	return t
}

func (t *types) learn(n *node) {
	name := cmp.Or(n.Child("name"), n.Child("pattern"))
	switch n.Kind {
	case "variable_declarator", "required_parameter", "optional_parameter", "function_declaration", "class_declaration":
		if name != nil && (n.Parent.Parent.Is(functionKinds...) || !n.Parent.Is("formal_parameters")) {
			t.declared[binding{n.Within(scopeKinds...), name.Text}] = n
		}
	case "public_field_definition", "method_definition":
		t.declared[binding{n.Parent, "this." + name.Text}] = n
		t.properties[name.Text] = n
	case "property_signature":
		t.properties[name.Text] = n
	case "type_alias_declaration":
		t.named[name.Text] = n.Child("value")
	case "interface_declaration":
		t.named[name.Text] = n.Child("body")
	case "return_statement":
		if n.First() != nil {
			t.returnsValue[n.Within(functionKinds...)] = true
		}
	case "switch_default":
		t.defaults[n.Parent] = n
	case "string":
		if n.Parent.Is("literal_type") {
			t.literals[contentOf(n)] = true
		}
	}
	if reference := referenceOf(n); reference != "" && unwrap(n) == n {
		t.uses[reference] = append(t.uses[reference], n.Start)
	}
}

// declarationOf returns what declares a name or a field of this, or nil. For another property it guesses by the name.
func (t *types) declarationOf(n *node) *node {
	n = unwrap(n)
	name := lastName(n)
	switch {
	case n.Child("object").Is("this"):
		return t.declared[binding{n.Within("class_body"), "this." + name}]
	case n.Is("member_expression"):
		return t.properties[name]
	case n.Is("identifier"):
		for scope := n.Parent; scope != nil; scope = scope.Parent {
			if declaration, ok := t.declared[binding{scope, name}]; ok {
				return declaration
			}
		}
	}
	return nil
}

// functionOf returns the function of this file that a call or a `new` runs, or nil.
func (t *types) functionOf(call *node) *node {
	callee := calleeOf(call)
	if callee.Is("member_expression") && !callee.Child("object").Is("this") {
		return nil
	}
	declaration := t.declarationOf(callee)
	if declaration.Is("class_declaration") {
		return t.declared[binding{declaration.Child("body"), "this.constructor"}]
	}
	if function := cmp.Or(declaration.Child("value"), declaration); function.Is(functionKinds...) {
		return function
	}
	return nil
}

// parameterOf returns the parameter that takes an argument, or nil.
func (t *types) parameterOf(argument *node) *node {
	parameter := t.functionOf(argument.Parent.Parent).Child("parameters").First()
	for range g.PositionOf(argument) {
		if !parameter.Child("pattern").Is("rest_pattern") {
			parameter = parameter.NextPart()
		}
	}
	return parameter
}

// expected returns the zero values of the type that the code around n asks of it.
func (t *types) expected(n *node) zeroes {
	switch parent := n.Parent; parent.Kind {
	case "parenthesized_expression":
		return t.expected(parent)
	case "ternary_expression":
		if n.Field != "condition" {
			return t.expected(parent)
		}
	case "as_expression", "satisfies_expression":
		return t.zeroesOf(parent.LastChild())
	case "return_statement":
		return t.resultOf(parent.Within(functionKinds...))
	case "arrow_function":
		return t.resultOf(parent)
	case "variable_declarator", "public_field_definition", "required_parameter":
		return t.zeroesOf(parent.Child("type"))
	case "assignment_expression":
		return t.zeroesOfDeclaration(t.declarationOf(parent.Child("left")))
	case "arguments":
		if parameter := t.parameterOf(n); !parameter.Child("pattern").Is("rest_pattern") {
			return t.zeroesOfDeclaration(parameter)
		}
	}
	return zeroes{}
}

// standIns spells the values that can take the place of n and still compile.
func (t *types) standIns(n *node) map[g.Token]string {
	z := t.expected(n)
	if n.Parent.Is("variable_declarator", "assignment_expression") && !z.loose && t.isUsedAfter(holderOf(n), n) {
		z.null = "" // it would narrow the variable to nothing
	}
	other := cmp.Or(z.plain, z.null)
	if z == (zeroes{}) {
		other = t.guess(n)
	}
	if t.isAlike(unwrap(n), other) || t.narrows(n) || (n.Is(functionKinds...) && !z.loose) {
		other = z.null
	}
	return map[g.Token]string{g.Null: other, g.Something: z.something()}
}

// isAlike reports whether n is a literal that the operators for literals turn into zero, or is zero already.
func (t *types) isAlike(n *node, zero string) bool {
	return n.Is("string", "template_string", "number", "true", "false", "array", "object") && (t.guess(n) == zero || zero == "[]" || zero == "{}") ||
		n.Is("new_expression") && n.Child("arguments").First() == nil && "new "+lastName(calleeOf(n))+"()" == zero
}

// earlyReturn spells a statement that leaves a function at once, or returns "".
func (t *types) earlyReturn(function *node) string {
	result := t.resultOf(function)
	switch zero := cmp.Or(result.plain, result.null); {
	case function.Child("name").Spells("constructor"): // fields must be set, and super called
		return ""
	case !t.returnsValue[function]:
		return "return"
	case zero != "":
		return "return " + zero
	}
	return ""
}
