package jstest

import (
	"fmt"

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
	values, shadowed := map[string]int{}, map[string]bool{}
	var visit func(n *mutators.Node)
	visit = func(n *mutators.Node) {
		if n.Is("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern") {
			values[n.Text]++
			shadowed[n.Text] = shadowed[n.Text] || isBinding(n)
		} else if !isOnlyTypes(n) && !n.Is("import_statement", "type_query", "nested_type_identifier") {
			for _, child := range n.Children {
				visit(child)
			}
		}
	}
	for _, statement := range statements {
		visit(statement)
	}
	for _, statement := range statements {
		isLoaded, doubtful := false, 0
		if names := statement.ChildOfKind("import_clause"); names != nil {
			names.Walk(func(n *mutators.Node) {
				if n.Is("identifier") && (n.Field != "name" || n.Parent.Child("alias") == nil) {
					isLoaded, doubtful = isLoaded || values[n.Text] > 0 && !shadowed[n.Text], doubtful+values[n.Text]
				}
			})
		}
		if isLoaded {
			splitter.Keep("loads " + statement.Child("source").Text)
		} else if doubtful > 0 {
			// Any further use of a name that is also a variable's may be the first of the import.
			splitter.Keep(fmt.Sprint("may load ", statement.Child("source").Text, doubtful))
		}
	}
}

func isBinding(name *mutators.Node) bool {
	return name.Is("shorthand_property_identifier_pattern") || name.Field == "pattern" || name.Field == "parameter" ||
		name.Field == "name" && name.Parent.Is("variable_declarator", "function_declaration")
}
