package javascript

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
)

var inertKinds = g.Set(
	"import_statement", "import_alias", "export_clause", "namespace_export", "ambient_declaration",
	"interface_declaration", "type_alias_declaration", "function_signature", "method_signature", "abstract_method_signature",
	"index_signature", "implements_clause", "type_arguments", "type_parameters",
	"type_annotation", "type_predicate_annotation", "asserts_annotation",
)

// Inert implements grammar.Reader: imports, directives, types, tests and the names of properties.
func (r *reader) Inert(n *node) bool {
	switch {
	case inertKinds[n.Kind], isDirective(n), n.Field == "source", r.isTestCode(n):
		return true
	case n.Is("string", "number") && (n.Field == "key" || n.Field == "name" || n.Field == "property"):
		return true
	case n.Parent.Is("as_expression", "satisfies_expression") && n.Previous() != nil:
		return true
	case n.Is("expression_statement"):
		return isImport(n.First()) || n.First().Is("assignment_expression") && isImport(n.First().Child("right"))
	case n.Parent.Is("variable_declarator"):
		return isImport(n)
	}
	return loads(n)
}

// loads finds `require("a")`, `require.resolve("a")` and `import("a")`.
func loads(n *node) bool {
	return n.Is("call_expression") && n.Child("function").Spells("require", "require.resolve", "import", "import.meta.resolve")
}

// isImport finds a module or a part of it: `require("a").b`, `await import("a")`.
func isImport(n *node) bool { return moduleCall(n) != nil }

func moduleCall(n *node) *node {
	if n = n.Inside("member_expression", "await_expression", "parenthesized_expression", "as_expression"); loads(n) {
		return n
	}
	return nil
}

// Excluded implements grammar.Reader.
func (r *reader) Excluded(n *node) string {
	switch {
	case n.Is("expression_statement"):
		if n = unwrap(n.First()); n.Is("await_expression") {
			n = n.First()
		}
	case n.Is("if_statement") && isMainGuard(n):
		if n.Child("alternative") == nil {
			return mainReason
		}
	case n.Parent.Is("if_statement") && n.Field != "alternative" && isMainGuard(n.Parent):
		return mainReason
	}
	if r.isLogging(n) {
		return g.LoggingReason
	}
	return ""
}

const mainReason = "main guard"

var mainGuard = regexp.MustCompile(`^\(\s*(require\.main\s*===?\s*module|module\s*===?\s*require\.main|import\.meta\.main)\s*\)$`)

func isMainGuard(statement *node) bool {
	return mainGuard.MatchString(statement.Child("condition").Text)
}

var (
	levels       = g.Set("silly", "trace", "verbose", "debug", "info", "notice", "success", "warn", "warning", "error", "fatal", "log")
	logLibraries = g.Set("winston", "pino", "bunyan", "log4js", "loglevel", "npmlog", "consola", "signale", "roarr", "tslog")
	loggerMakers = g.Set("getLogger", "createLogger", "Logger")
	loggerName   = regexp.MustCompile(`((?i:(^|[_#$])log|logger)|[a-z]Log)_*$`)
)

func (r *reader) isLogging(n *node) bool {
	if !n.Is("call_expression") {
		return false
	}
	function := n.Child("function")
	if function.Is("identifier") {
		return r.debuggers[function.Text]
	}
	return levels[lastName(function)] && r.isLogger(function.Child("object"))
}

func (r *reader) isLogger(n *node) bool {
	if n = unwrap(n); n.Is("call_expression", "new_expression") {
		function := calleeOf(n)
		name := lastName(function)
		return loggerMakers[name] || logLibraries[r.moduleOf(function)] || (name == "child" && r.isLogger(function.Child("object")))
	}
	return r.loggers[lastName(n)] || logLibraries[r.moduleOf(n)] || loggerName.MatchString(lastName(n))
}

// moduleOf returns the name of the module that n is, or was imported from, or "".
func (r *reader) moduleOf(n *node) string {
	if specifier := moduleCall(n).Child("arguments").First(); specifier.Is("string") {
		return contentOf(specifier)
	}
	if n.Is("identifier") {
		return r.modules[n.Text]
	}
	return ""
}

func (r *reader) learnLoggers(n *node) {
	if source := n.Child("source"); n.Is("import_statement") && source != nil {
		n.Walk(func(name *node) {
			if name.Is("identifier") {
				r.modules[name.Text] = contentOf(source)
			}
		})
	}
	if !n.Is("call_expression", "new_expression") {
		return
	}
	switch name := lastName(holderOf(n)); {
	case name == "":
	case loads(n):
		r.modules[name] = r.moduleOf(n)
	case r.moduleOf(calleeOf(n)) == "debug" || lastName(calleeOf(n)) == "debuglog":
		r.debuggers[name] = true
	case r.isLogger(n):
		r.loggers[name] = true
	}
}
