package jstest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

var (
	// hookMethod matches the methods that the language or a test framework looks for in any value.
	hookMethod = regexp.MustCompile(`^(constructor|toString|toJSON|valueOf|then|next|return|throw|inspect|equals|asymmetricMatch)$`)
	// plainHeritage matches that of a class whose base, if it has one, no mutant can change.
	plainHeritage = regexp.MustCompile(`^(extends (Type|Range|Syntax)?Error\b\s*)?(implements [^()]*)?$`)
	// listsMembers and readsHeaders are lang.Units.Lists and Inspects.
	listsMembers = regexp.MustCompile(`\bthis\[|\]\s*(\?\.)?\(|\]\.(call|apply|bind)\(|getOwnProperty(Names|Descriptors)|Reflect\.`)
	readsHeaders = regexp.MustCompile(`(?i)\b(fn|func|function|callback|handler)\.length\b`)
)

// A codeFile is a file of production code that is being split.
type codeFile struct {
	*lang.Splitter
	// functions has the followable ones that are not split yet, by where their bodies start.
	functions map[int]mutators.Function
}

func splitCode(name string, raw []byte, erasesTypes bool) (frame string, units []lang.Unit) {
	file := readScript(name, raw)
	if file == nil {
		return "", nil
	}
	speaksToTool := func(comment string) bool {
		return pragma.MatchString(comment) || !erasesTypes && typePragma.MatchString(comment)
	}
	c := codeFile{lang.NewSplitter(file.Text, lang.CutComments(file.Text, file.Comments, speaksToTool)), map[int]mutators.Function{}}
	statements := slices.DeleteFunc(file.Root.Parts(), func(statement *mutators.Node) bool {
		isErased := erasesTypes && isOnlyTypes(statement)
		if isErased {
			c.Remove(statement.Start, statement.End)
		}
		return isErased
	})
	functions := followable(name, file)
	for _, f := range functions {
		c.functions[f.Body] = f
	}
	var passedOn []string
	for _, statement := range statements {
		passedOn = append(passedOn, c.splitExports(statement)...)
	}
	for _, statement := range statements {
		c.splitStatement(statement, passedOn)
	}
	for _, f := range functions {
		if _, isLeft := c.functions[f.Body]; isLeft {
			c.AddBody(f)
		}
	}
	bindImports(c.Splitter, name, statements)
	// Jest finds a mock that nothing imports.
	if strings.Contains(name, "__mocks__/") {
		c.Keep("a mock")
	}
	if frame, units = c.Finish(); len(units) == 0 {
		frame += "\n" // or else its comments would count
	}
	return frame, units
}

func isOnlyTypes(statement *mutators.Node) bool {
	return cmp.Or(statement.Child("declaration"), statement).Is("interface_declaration", "type_alias_declaration") ||
		statement.Is("import_statement", "export_statement") && statement.ChildOfKind("type") != nil
}

func (c codeFile) splitStatement(statement *mutators.Node, passedOn []string) {
	declared, isExported := statement, statement.Is("export_statement")
	if isExported {
		declared = statement.Child("declaration")
	}
	variable := declared.First()
	isConstant := declared.Is("lexical_declaration") && declared.Children[0].Spells("const") && len(declared.Parts()) == 1 && variable.Child("name").Is("identifier")
	switch value := variable.Child("value"); {
	case declared.Is("class_declaration", "abstract_class_declaration"):
		for _, method := range declared.Child("body").Parts() {
			// A decorator may stand before its method, and outside it.
			if name := method.Child("name"); method.Is("method_definition") && name.Is("property_identifier", "private_property_identifier") &&
				!hookMethod.MatchString(name.Text) && method.ChildOfKind("decorator") == nil && !method.PreviousPart().Is("decorator") {
				c.splitFunction(method, method, lang.Method, true)
			}
		}
		if name := declared.Child("name").Text; isPlainClass(statement, declared) {
			// An export list may have a Declaration of the same name. Code that finds members by computed names may find a class too.
			c.AddRest(lang.Declaration, "class."+name, statement.Start, statement.End)
			if c.Add(lang.Method, "class."+name, "class"); isExported {
				c.Add(lang.Export, name, "class")
			}
		}
	case isExported && statement.ChildOfKind("default") != nil:
	case declared.Is("function_declaration", "generator_function_declaration"):
		c.splitFunction(statement, declared, lang.Header, isExported)
	case declared.Is("interface_declaration", "type_alias_declaration"):
		c.Add(lang.Declaration, declared.Child("name").Text, c.Code(statement.Start, statement.End))
		c.Remove(statement.Start, statement.End)
	case isConstant && value.Is("arrow_function", "function_expression") && value.Child("name") == nil:
		c.splitFunction(statement, value, lang.Header, isExported)
	case isConstant && value.Is("number", "string", "true", "false") && !isExported && !slices.Contains(passedOn, variable.Child("name").Text):
		// Only the code of its own file can reach it, and only by its name.
		c.Add(lang.Constant, variable.Child("name").Text, c.Code(statement.Start, statement.End))
		c.Remove(statement.Start, statement.End)
	}
}

// isPlainClass reports whether a statement defines a class, and runs no code to do so. Like an exported constant,
// the value of a field could be read with no call and without the name of its class.
func isPlainClass(statement, class *mutators.Node) bool {
	heritage := class.ChildOfKind("class_heritage")
	runsCode := func(member *mutators.Node) bool {
		return member.Is("class_static_block") || member.ChildOfKind("computed_property_name") != nil || member.Child("value") != nil
	}
	return statement.ChildOfKind("default") == nil && (heritage == nil || plainHeritage.MatchString(heritage.Text)) &&
		!statement.Any(func(n *mutators.Node) bool { return n.Is("decorator") }) && !slices.ContainsFunc(class.Child("body").Parts(), runsCode)
}

// splitFunction takes out a statement or a member that does nothing but define a function.
func (c codeFile) splitFunction(whole, function *mutators.Node, kind lang.UnitKind, isPublic bool) {
	if f, isFollowable := c.functions[function.Child("body").Start]; isFollowable {
		delete(c.functions, f.Body)
		f.Start, f.End = whole.Start, whole.End
		c.AddWhole(f, kind, c.Code(f.Start, f.Body), isPublic)
	}
}

// splitExports takes out the names that a statement exports as they are, and returns them.
func (c codeFile) splitExports(statement *mutators.Node) (names []string) {
	list, origin := statement.ChildOfKind("export_clause"), "export"
	if source := statement.Child("source"); source != nil {
		origin += source.Text
	} else if assignment := statement.First(); assignment.Is("assignment_expression") && assignment.Child("left").Spells("module.exports") {
		list = assignment.ChildOfKind("object")
	}
	names = removePlainNames(c.Splitter, list)
	for _, name := range names {
		c.Add(lang.Declaration, name, origin)
		c.Add(lang.Export, name, origin)
	}
	return names
}

// removePlainNames takes out of a list in braces the entries that are just a name, and returns those.
func removePlainNames(splitter *lang.Splitter, list *mutators.Node) (names []string) {
	// Beside a spread, an entry's place matters.
	if list.ChildOfKind("spread_element", "rest_pattern") != nil {
		return nil
	}
	for _, entry := range list.Parts() {
		name := entry
		if entry.Is("import_specifier", "export_specifier") && entry.Child("alias") == nil {
			name = entry.Child("name")
		}
		if name.Is("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern") && !name.Spells("default") {
			names = append(names, name.Text)
			splitter.Remove(entry.Start, entry.End)
		}
		if comma := entry.Next(); comma.Spells(",") {
			splitter.Remove(comma.Start, comma.End)
		}
	}
	return names
}
