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

// classes is what a module has defined so far.
type classes struct {
	// origins has the standard module of each imported name, or "" if it comes from another.
	origins map[string]string
	// arePlainBases has an entry for each class.
	arePlainBases map[string]bool
}

// splitClasses takes out the plain classes, with what is left of them once their methods and docstrings are units.
func (m module) splitClasses(root *mutators.Node, imports []*mutators.Node) {
	known, previous := classes{map[string]string{}, map[string]bool{}}, ""
	for _, statement := range imports {
		for _, b := range bindingsOf(statement) {
			top, _, _ := strings.Cut(b.module, ".")
			if known.origins[b.name] = ""; slices.Contains(inertModules, top) && !m.own[top] {
				known.origins[b.name] = top
			}
		}
	}
	for _, statement := range root.Parts() {
		class := classOf(statement)
		if class == nil {
			continue
		}
		name, isPlain := class.Child("name").Text, known.isPlain(statement, class)
		if known.arePlainBases[name] = isPlain && !known.isEnum(class); isPlain {
			m.AddRest(lang.Declaration, "class."+name, statement.Start, statement.End)
			m.Add(lang.Export, name, "class")
			// Code may find it, and its place, by this method of its bases or among the members of its module.
			m.Add(lang.Method, name+".__subclasses__", "after "+previous)
		}
		previous = name
	}
}

func (c classes) isEnum(class *mutators.Node) bool {
	return slices.ContainsFunc(class.Child("superclasses").Parts(), func(base *mutators.Node) bool { return c.origins[base.FirstToken().Text] == "enum" })
}

func (c classes) isPlain(statement, class *mutators.Node) bool {
	// An enum makes its members at once, with its own special methods or those of a base.
	isEnum := c.isEnum(class)
	isPlainBase := func(base *mutators.Node) bool {
		origin, isImported := c.origins[base.FirstToken().Text]
		if isPlain, isOwn := c.arePlainBases[base.FirstToken().Text]; isOwn {
			// A mutant in a base could keep a dataclass from being made.
			return isPlain && base.Is("identifier") && class == statement && !isEnum
		}
		return !base.Is("keyword_argument") && !hasCall(base) && (origin != "" || !isImported && builtinBase.MatchString(base.Text))
	}
	isStandard := func(part *mutators.Node) bool {
		return !part.Is("decorator") || c.origins[part.First().FirstToken().Text] != ""
	}
	return all(class.Child("superclasses").Parts(), isPlainBase) && (!isEnum || !strings.Contains(class.Text, "def _")) &&
		isDecoratedOnlyBy(dataclass, statement) && all(statement.Parts(), isStandard) && all(class.Child("body").Parts(), isPlainMember)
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
