package python

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var (
	builtinTypes = g.Set("list", "dict", "set", "frozenset", "tuple", "type", "int", "float", "complex", "str", "bytes", "bool", "object")
	typeMakers   = g.Set("TypeVar", "TypeVarTuple", "ParamSpec", "NewType", "TypeAliasType", "TypedDict")
	// The first argument of these is a type, or the name of one.
	typeFirst = g.Set("cast", "NamedTuple")
	nameFirst = g.Set("collections.namedtuple", "enum.Enum", "enum.IntEnum", "enum.StrEnum", "enum.Flag", "enum.IntFlag")
)

// Inert implements grammar.Reader: imports, docstrings, types, stubs and tests.
func (r *reader) Inert(n *node) bool {
	if r.tests[n] {
		return true
	}
	if n.Parent.Is("argument_list") && n.PreviousPart() == nil {
		function := n.Parent.Parent.Child("function")
		if typeFirst[r.typingName(function)] || nameFirst[r.resolve(function)] {
			return true
		}
	}
	switch n.Kind {
	case "import_statement", "import_from_statement", "future_import_statement", "type_parameter":
		return true
	case "type":
		return !n.Parent.Is("type_alias_statement")
	case "type_alias_statement": // tree-sitter takes `type(x).y = z` for one
		return !strings.HasPrefix(n.Child("left").Text, "(") && !strings.HasPrefix(n.Child("left").Text, "[")
	case "expression_statement":
		return isDocstring(n) || r.declaresType(n.First())
	case "subscript":
		return r.isType(n) || (n.Parent.Field == "superclasses")
	case "binary_operator", "call":
		return r.isType(n)
	case "decorated_definition":
		return r.isOverload(n) || isStub(n.Child("definition"))
	case "function_definition":
		return isStub(n)
	}
	return false
}

func (r *reader) declaresType(n *node) bool {
	if !n.Is("assignment") {
		return false
	}
	value := n.Child("right")
	return value == nil || lastName(n.Child("type").First()) == "TypeAlias" || (n.Child("left").Is("identifier") && r.isType(unwrap(value)))
}

// isType finds the types that stand outside annotations: `Literal[1]`, `list[int]`, `int | None`, `TypeVar("T")`.
func (r *reader) isType(n *node) bool {
	switch n.Kind {
	case "subscript":
		generic := n.Child("value")
		return r.typingName(generic) != "" || r.isBuiltinType(generic) || strings.HasPrefix(r.resolve(generic), "collections.abc.")
	case "binary_operator":
		return n.Children[1].Is("|") && slices.ContainsFunc([]*node{n.Children[2], n.Children[0]}, func(side *node) bool {
			return side.Is("none") || r.isBuiltinType(side) || r.isType(side)
		})
	case "call":
		return typeMakers[r.typingName(n.Child("function"))]
	}
	return false
}

func (r *reader) isBuiltinType(n *node) bool {
	return n.Is("identifier") && builtinTypes[n.Text] && !r.shadowed[n.Text]
}

func (r *reader) isOverload(definition *node) bool {
	return slices.ContainsFunc(definition.Children, func(n *node) bool {
		return n.Is("decorator") && lastName(n.First()) == "overload"
	})
}

// isStub finds the methods of a Protocol that only state a signature.
func isStub(n *node) bool {
	if !n.Is("function_definition") {
		return false
	}
	if code := firstCode(n.Child("body")); code != nil && (!code.Spells("...", "pass") || code.NextPart() != nil) {
		return false
	}
	return slices.ContainsFunc(n.Within("class_definition", "function_definition").Child("superclasses").Parts(), func(base *node) bool {
		return lastName(base) == "Protocol" || (base.Is("subscript") && lastName(base.Child("value")) == "Protocol")
	})
}

// Excluded implements grammar.Reader.
func (r *reader) Excluded(n *node) string {
	switch {
	case n.Is("expression_statement"):
		return r.excludedStatement(unwrap(n.First()))
	case n.Is("call") && r.isLogging(n):
		return g.LoggingReason
	case n.Parent.Is("if_statement", "elif_clause") && n.Field != "alternative":
		condition := unwrap(n.Parent.Child("condition"))
		if n.Field == "condition" && condition.Is("not_operator") { // the block under it does run
			condition = condition.Child("argument")
		}
		if lastName(condition) == "TYPE_CHECKING" {
			return "TYPE_CHECKING block"
		}
		if condition.Is("comparison_operator") && mainGuard.MatchString(condition.Text) {
			return "__main__ guard"
		}
	}
	return ""
}

var mainGuard = regexp.MustCompile(`^(__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)$`)

func (r *reader) excludedStatement(n *node) string {
	if n.Is("await") {
		n = n.First()
	}
	if r.isLogging(n) {
		return g.LoggingReason
	}
	// `__all__.append(name)` counts too.
	for _, subject := range []*node{n.Child("left"), n.Child("function").Child("object")} {
		if subject.Spells("__all__") || (subject.Spells("__version__") && !n.Is("call")) {
			return subject.Text
		}
	}
	return ""
}

var (
	levels       = g.Set("trace", "debug", "info", "success", "warn", "warning", "error", "exception", "critical", "fatal", "log")
	logLibraries = g.Set("logging", "loguru", "structlog", "logbook")
	loggerMakers = g.Set("getLogger", "get_logger", "LoggerAdapter")
	loggerName   = regexp.MustCompile(`(?i:(^|_)log|logger|(^|_)logging)_*$`)
)

func (r *reader) isLogging(n *node) bool {
	if !n.Is("call") {
		return false
	}
	function := n.Child("function")
	return levels[lastName(function)] && (r.isFrom(logLibraries, function) || r.isLogger(function.Child("object")))
}

func (r *reader) isLogger(n *node) bool {
	if n.Is("call") {
		function := n.Child("function")
		derives := function.Child("attribute").Spells("bind", "opt", "getChild")
		return loggerMakers[lastName(function)] || (derives && r.isLogger(function.Child("object")))
	}
	return n != nil && (r.loggers[n.Text] || loggerName.MatchString(lastName(n)))
}
