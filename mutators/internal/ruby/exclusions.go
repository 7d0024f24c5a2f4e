package ruby

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
)

// Inert implements grammar.Reader: imports, Sorbet's types, tests, and what never runs.
func (r *reader) Inert(n *node) bool {
	switch {
	case n.Is("alias", "undef", "uninterpreted"), isTestCode(n):
		return true
	case n.Is("unary"):
		return n.Child("operator").Spells("defined?")
	case n.Parent.Is("argument_list") && n.PreviousPart() != nil && isTypeAssertion(n.Parent.Parent):
		return true
	}
	return n.Is("call") && (callsPlainly(n, "require", "require_relative", "require_dependency", "autoload") || isType(n))
}

func isTypeAssertion(n *node) bool {
	return n.Child("receiver").Spells("T") && n.Child("method").Spells("let", "cast", "bind", "assert_type!")
}

func isType(call *node) bool {
	if callsPlainly(call, "sig") {
		return call.Child("block") != nil
	}
	return call.Child("receiver").Spells("T") && call.Child("method").Spells("type_alias", "nilable", "any", "all", "class_of", "untyped")
}

// isVisibility finds the calls that other languages have as keywords of a declaration.
func isVisibility(n *node) bool {
	return callsPlainly(n, "private", "protected", "public", "private_constant", "private_class_method", "public_class_method")
}

var (
	mainGuard  = regexp.MustCompile(`^(__FILE__\s*==\s*\$(0|PROGRAM_NAME)|\$(0|PROGRAM_NAME)\s*==\s*__FILE__)$`)
	loggerName = regexp.MustCompile(`(?i)((^|[_@$])log|logger)_*$`)
)

// Excluded implements grammar.Reader.
func (r *reader) Excluded(n *node) string {
	switch {
	case n.Is("call") && n.Child("method").Spells("trace", "debug", "info", "warn", "error", "fatal", "unknown", "add", "log") && isLogger(n.Child("receiver")):
		return g.LoggingReason
	case n.Is("assignment") && n.Child("left").Spells("VERSION"):
		return "VERSION"
	case n.Parent.Is("if", "if_modifier") && n.Field != "alternative" && mainGuard.MatchString(unwrap(n.Parent.Child("condition")).Text):
		return "__FILE__ guard"
	}
	return ""
}

func isLogger(n *node) bool {
	switch {
	case n.Is("call") && n.Child("method").Spells("new", "tagged"):
		return isLogger(n.Child("receiver"))
	case n.Is("call"):
		n = n.Child("method")
	case n.Is("scope_resolution"):
		n = n.Child("name")
	}
	return n.Is("identifier", "constant", "instance_variable", "class_variable", "global_variable") && loggerName.MatchString(n.Text)
}
