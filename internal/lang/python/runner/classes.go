package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// A class is plain if defining it runs none of the project's code, and registers it nowhere. It can then come or go as a function does.

var (
	builtinBase = regexp.MustCompile(`^(object|dict|list|tuple|set|str|int|(Base)?Exception|(User|Deprecation|Runtime)?Warning|` +
		`(Value|Type|Key|Index|Lookup|Runtime|OS|Attribute|Arithmetic|Assertion|NotImplemented)Error)$`)
	methodDecorator = regexp.MustCompile(`^@(property|staticmethod|classmethod|(abc\.)?abstractmethod|\w+\.setter)$`)
	dataclass       = regexp.MustCompile(`^@(dataclasses\.)?dataclass(\((\w+=(True|False),? ?)*\))?$`)
)

// splitClasses takes out the plain classes, with what is left of them once their methods and docstrings are units.
func (m module) splitClasses(root *mutators.Node, imports []*mutators.Node) {
	isStandard, plain := map[string]bool{}, map[string]bool{}
	for _, statement := range imports {
		for _, b := range bindingsOf(statement) {
			top, _, _ := strings.Cut(b.module, ".")
			isStandard[b.name] = slices.Contains(inertModules, top) && !m.own[top]
		}
	}
	for _, statement := range root.Parts() {
		class := classOf(statement)
		if class == nil {
			continue
		}
		name := class.Child("name").Text
		isPlainBase := func(base *mutators.Node) bool {
			first := base.FirstToken().Text
			standard, isImported := isStandard[first]
			if isPlain, isOwn := plain[first]; isOwn {
				// A mutant in a base could keep a dataclass from being made.
				return isPlain && base.Is("identifier") && class == statement
			}
			return !base.Is("keyword_argument") && !hasCall(base) && (standard || !isImported && builtinBase.MatchString(base.Text))
		}
		if plain[name] = all(class.Child("superclasses").Parts(), isPlainBase) && isDecoratedOnlyBy(dataclass, statement) && all(class.Child("body").Parts(), isPlainMember); !plain[name] {
			continue
		}
		m.AddRest(lang.Declaration, name, statement.Start, statement.End)
		m.Add(lang.Export, name, "class")
		// Its bases list it by this method, so the code that spells that may use it.
		m.Add(lang.Header, name+".__subclasses__", "class")
	}
}

func isPlainMember(statement *mutators.Node) bool {
	switch function, assignment := cmp.Or(statement.Child("definition"), statement), statement.First(); {
	case function.Is("function_definition"):
		hasPlainDefault := func(parameter *mutators.Node) bool {
			return parameter.Child("value") == nil || isLiteral(parameter.Child("value"))
		}
		return !function.Child("name").Spells("__init_subclass__", "__subclasshook__") && isDecoratedOnlyBy(methodDecorator, statement) &&
			!hasCall(function.Child("parameters")) && !hasCall(function.Child("return_type")) && all(function.Child("parameters").Parts(), hasPlainDefault)
	case statement.Is("expression_statement") && assignment.Is("assignment"):
		return !hasCall(assignment) && (assignment.Child("right") == nil || isLiteral(assignment.Child("right")))
	}
	return statement.Is("pass_statement") || statement.Spells("...") || isLiteral(statement)
}

func isDecoratedOnlyBy(pattern *regexp.Regexp, statement *mutators.Node) bool {
	return all(statement.Parts(), func(part *mutators.Node) bool {
		return !part.Is("decorator") || pattern.MatchString(strings.TrimSpace(part.Text))
	})
}

func hasCall(n *mutators.Node) bool {
	return n != nil && n.Any(func(part *mutators.Node) bool { return part.Is("call") })
}

func all(nodes []*mutators.Node, holds func(*mutators.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *mutators.Node) bool { return !holds(n) })
}
