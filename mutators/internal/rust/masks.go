package rust

import "mutbox/mutators/internal/syntax"

var parser = syntax.Dialect{Language: language, Harmless: isInMacro, Masks: []syntax.Mask{
	// The 2024 edition marks foreign blocks and their items.
	syntax.Replace(`\b(unsafe)\s+extern\s*(?:"[\w-]*"\s*)?\{`, ""),
	syntax.Replace(`\b(safe)\s+(?:fn|static)\s`, ""),
	syntax.Replace(`\b(unsafe)\s+static\s`, ""),
}}

// isInMacro finds the tokens that macros take and the grammar lacks. They are never mutated.
func isInMacro(fault *node) bool { return fault.Within("macro_definition", "token_tree") != nil }
