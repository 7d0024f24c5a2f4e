package jstest

import (
	"mutbox/internal/lang"
	"mutbox/mutators"
)

// bindImports leaves in the rest which modules a file loads, but not the names that it takes from them.
func bindImports(splitter *lang.Splitter, file string, statements []*mutators.Node) {
	if isTypeScript(file) {
		keepLoadedImports(splitter, statements)
	}
	for _, statement := range statements {
		list, source := statement.ChildOfKind("import_clause").ChildOfKind("named_imports"), statement.Child("source")
		if call := statement.First().Child("value"); statement.Is("lexical_declaration") && call.Child("function").Spells("require") {
			list, source = statement.First().ChildOfKind("object_pattern"), call
		}
		for _, name := range removePlainNames(splitter, list) {
			splitter.Bind(name, "import "+source.Text)
		}
	}
}

// keepLoadedImports notes the imports that TypeScript leaves in. It drops one whose names serve only as types, so an edit
// inside a function can decide whether a module loads.
func keepLoadedImports(splitter *lang.Splitter, statements []*mutators.Node) {
	values := map[string]bool{}
	var visit func(n *mutators.Node)
	visit = func(n *mutators.Node) {
		if n.Is("identifier", "shorthand_property_identifier") {
			values[n.Text] = true
		} else if !n.Is("import_statement", "type_query", "nested_type_identifier") {
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	for _, statement := range statements {
		visit(statement)
	}
	isValue := func(n *mutators.Node) bool { return n.Is("identifier") && values[n.Text] }
	for _, statement := range statements {
		if names := statement.ChildOfKind("import_clause"); names != nil && names.Any(isValue) {
			splitter.Keep("loads " + statement.Child("source").Text)
		}
	}
}
