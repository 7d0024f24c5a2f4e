package python

import "strings"

// learnNames notes what n says about names. Scopes are not told apart.
func (r *reader) learnNames(n *node) {
	switch n.Kind {
	case "import_statement", "import_from_statement":
		r.learnImports(n)
	case "assignment":
		if value := n.Child("right"); value.Is("call") && r.isLogger(value) {
			r.loggers[n.Child("left").Text] = true
		}
	case "function_definition", "class_definition":
		r.learnCallable(n)
	case "keyword_argument":
		r.keywords[keyword{n.Parent, n.Child("name").Text}] = true
	case "identifier":
		if builtinTypes[n.Text] && binds(n) && !n.Within("class_definition", "function_definition").Is("class_definition") {
			r.shadowed[n.Text] = true
		}
	}
}

func (r *reader) learnImports(statement *node) {
	prefix := ""
	if module := statement.Child("module_name"); module != nil {
		prefix = module.Text + "."
	}
	for _, n := range statement.Children {
		switch {
		case n.Is("aliased_import"):
			r.imports[n.Child("alias").Text] = prefix + n.Child("name").Text
		case n.Field == "name":
			top := n.First().Text
			r.imports[top] = prefix + top
		}
	}
}

// maxNameParts keeps long chains of attributes from being resolved link by link.
const maxNameParts = 4

// resolve returns the dotted name of n as its imports spell it out, or "" if it is no plain name.
func (r *reader) resolve(n *node) string {
	rest := ""
	for parts := 1; n.Is("attribute") && parts < maxNameParts; parts++ {
		rest, n = "."+lastName(n)+rest, n.Child("object")
	}
	if !n.Is("identifier") {
		return ""
	}
	if imported, ok := r.imports[n.Text]; ok {
		return imported + rest
	}
	return n.Text + rest
}

// typingName returns the name of n within the typing modules, or "" if it is not from there.
func (r *reader) typingName(n *node) string {
	if module, name, _ := strings.Cut(r.resolve(n), "."); module == "typing" || module == "typing_extensions" {
		return name
	}
	return ""
}

// isFrom reports whether n names a member of one of the libraries.
func (r *reader) isFrom(libraries map[string]bool, n *node) bool {
	module, _, dotted := strings.Cut(r.resolve(n), ".")
	return dotted && libraries[module]
}

// lastName returns the `c` of `c` or `a.b.c`, or "".
func lastName(n *node) string {
	if n.Is("attribute") {
		n = n.Child("attribute")
	}
	if n.Is("identifier") {
		return n.Text
	}
	return ""
}

// binds reports whether an identifier gives its name a value, or otherwise makes it local.
func binds(n *node) bool {
	n = n.Outermost("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern",
		"tuple", "list", "list_splat", "expression_list", "parenthesized_expression")
	switch n.Parent.Kind {
	case "assignment", "augmented_assignment", "for_statement":
		return n.Field == "left"
	case "named_expression", "function_definition", "class_definition", "default_parameter", "typed_default_parameter":
		return n.Field == "name"
	case "aliased_import", "except_clause":
		return n.Field == "alias"
	case "as_pattern_target", "parameters", "lambda_parameters", "typed_parameter", "delete_statement", "splat_pattern":
		return true
	case "as_pattern":
		return n.Previous() != nil
	case "dotted_name":
		name := n.Parent
		if name.Parent.Is("import_statement", "import_from_statement") {
			return name.Field == "name" && n.Previous() == nil
		}
		return len(name.Children) == 1 && name.Parent.Is("case_pattern", "keyword_pattern", "union_pattern")
	}
	return false
}
