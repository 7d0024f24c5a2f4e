package rust

import (
	"mutbox/mutators/internal/syntax"
)

// binding is a name in a pattern.
const binding = `(?:ref\s+)?(?:mut\s+)?[a-z_]\w*\s*`

var parser = syntax.Dialect{Language: language, Harmless: isInMacro, Masks: []syntax.Mask{
	// The 2024 edition marks foreign blocks and their items.
	syntax.Replace(`\b(unsafe)\s+extern\s*(?:"[\w-]*"\s*)?\{`, ""),
	syntax.Replace(`\b(safe)\s+(?:fn|static)\s|\b(unsafe)\s+static\s`, ""),
	// A macro may have the name of a type, or of a later edition's keyword.
	syntax.Rename(`\b(try|str|bool|char|[iuf]\d+|[iu]size)!\s*[(\[{]`),
	syntax.Replace(`\bstruct\s+\w+(?:<[^;{(]*>)?\s+(where\s[^;{]*);`, ""),
	// The fields of a pattern and the parameters of a closure may have attributes.
	syntax.Replace(`((?:#\[[^\[\]]*\]\s*)+)`+binding+`(?::\s*`+binding+`)?[,}|]`, ""),
	// An assignment may take a struct apart.
	syntax.Replace(`[,{]\s*(\.\.)\s*\}\s*=[^=>]`, ""),
	// Type arguments may be negative numbers, and bounds may end in a plus.
	syntax.Replace(`(?:::|[A-Z]\w*)<(-)\d|,\s*(-)\d+>|\s(\+)\s*[>,]`, ""),
	// These modifiers are in nightly Rust.
	syntax.Replace(`(~const|\[const\])\s+[\w:]|\bimpl(?:<[^{;]*?>)?\s+(const)\s|[:+]\s*(const)\s+[A-Z]|\b(const|auto)\s+(?:unsafe\s+)?trait\s`, ""),
	syntax.Replace(`\b(async)\s+Fn|\b(default)\s+(?:type|const)\s|\b(box)\s+[\w(]`, ""),
}}

// isInMacro finds the tokens that macros take and the grammar lacks. They are never mutated.
func isInMacro(fault *node) bool { return fault.Within("macro_definition", "token_tree") != nil }
