package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// This file takes a module's docstrings, constants and imports out of its frame.

// inertModules are standard ones whose import changes nothing for other code.
var inertModules = strings.Fields(`abc argparse array ast asyncio base64 binascii bisect builtins calendar codecs collections concurrent configparser
	contextlib contextvars copy csv dataclasses datetime decimal difflib email enum errno fnmatch fractions functools getpass glob gzip hashlib heapq hmac html
	http importlib inspect io ipaddress itertools json keyword logging math numbers operator os pathlib pickle platform pprint queue random re secrets shlex
	shutil socket sqlite3 statistics string struct subprocess sys tempfile textwrap threading time traceback types typing unicodedata unittest urllib uuid
	warnings weakref xml zipfile zlib zoneinfo`)

var onlyForTypes = regexp.MustCompile(`^(\w+\.)?TYPE_CHECKING$`)

// settingName matches a name that a framework may read from a module of settings.
var settingName = regexp.MustCompile(`^[A-Z][A-Z\d_]*$`)

// splitAnnotations takes those of a function whose header stays in the frame. Like documentation, they matter only to code that reads them.
func (m module) splitAnnotations(owner string, function *mutators.Node) {
	annotations := []*mutators.Node{function.Child("return_type")}
	for _, parameter := range function.Child("parameters").Parts() {
		annotations = append(annotations, parameter.Child("type"))
	}
	for _, annotation := range annotations {
		if annotation != nil && !hasCall(annotation) {
			m.addDoc(owner, annotation.Text)
			m.Replace(annotation.Start, annotation.End, "")
		}
	}
}

// addDoc makes a unit of a docstring, unless it has a doctest. It reports whether it did.
func (m module) addDoc(owner, doc string) bool {
	if m.holdsTests || strings.Contains(doc, ">>>") {
		return false
	}
	// It has no name to search for.
	m.Add(lang.Header, owner+".", "doc "+doc)
	m.Add(lang.Export, owner+".", doc)
	return true
}

func (m module) splitDocs(owner string, block *mutators.Node) {
	if first := block.First(); !first.Is("expression_statement") || !first.First().Is("string") || !isLiteral(first) {
		m.addDoc(owner, "")
	} else if m.addDoc(owner, first.Text) {
		m.Remove(first.Start, first.End)
	}
	for _, statement := range block.Parts() {
		if class := classOf(statement); class != nil {
			m.splitDocs(owner+"."+class.Child("name").Text, class.Child("body"))
		}
	}
}

func isLiteral(n *mutators.Node) bool {
	if n.Is("expression_statement", "tuple", "list", "set", "dictionary", "pair", "unary_operator", "concatenated_string", "parenthesized_expression") {
		return !slices.ContainsFunc(n.Parts(), func(part *mutators.Node) bool { return !isLiteral(part) })
	}
	return n.Is("integer", "float", "true", "false", "none") || n.Is("string") && n.ChildOfKind("interpolation") == nil
}

// splitDefinitions follows the functions. Where a module acts as it loads or imports a star, the place of each statement may matter.
func (m module) splitDefinitions(root *mutators.Node) {
	importsStar := func(statement *mutators.Node) bool { return statement.ChildOfKind("wildcard_import") != nil }
	if m.splitDocs(m.name, root); m.acts || m.looksUpNames || slices.ContainsFunc(root.Parts(), importsStar) {
		return
	}
	var imports, assignments []*mutators.Node
	for _, statement := range root.Parts() {
		switch body := statement.Child("consequence").Parts(); {
		case isImport(statement):
			imports = append(imports, statement)
			m.Remove(statement.Start, statement.End)
		case statement.Is("if_statement") && onlyForTypes.MatchString(statement.Child("condition").Text) && statement.Child("alternative") == nil &&
			!slices.ContainsFunc(body, func(part *mutators.Node) bool { return !isImport(part) }):
			m.Remove(statement.Start, statement.End)
		case statement.Is("expression_statement") && statement.First().Is("assignment") && isLiteral(statement.First().Child("right")) && !m.holdsTests:
			assignments = append(assignments, statement)
		}
	}
	inUnits, inRest := m.Words()
	for _, statement := range assignments {
		left, right, code := statement.First().Child("left"), statement.First().Child("right"), m.Code(statement.Start, statement.End)
		switch {
		case left.Spells("__all__") && right.Is("list", "tuple"):
			m.Replace(right.Start, right.End, "[]")
			for _, entry := range right.Parts() {
				name := strings.Trim(entry.Text, `"'`)
				inRest[name]--
				m.passOn("__all__."+name, "listed")
			}
		// Only a framework may read one that the module itself does not.
		case left.Is("identifier") && inUnits[left.Text] > 0 && inRest[left.Text] == 1 && !strings.HasPrefix(left.Text, "__"):
			m.Add(lang.Constant, left.Text, code)
			m.Add(lang.Export, left.Text, code)
			m.Remove(statement.Start, statement.End)
		}
	}
	m.splitImports(imports, func(name string) bool { return inUnits[name]+inRest[name] > 0 })
	if !m.holdsTests {
		m.splitClasses(root, imports)
	}
}

func (m module) passOn(name, origin string) {
	m.Add(lang.Declaration, name, origin)
	m.Add(lang.Export, name, origin)
}

func isImport(statement *mutators.Node) bool {
	return statement.Is("import_statement", "import_from_statement")
}

// A binding is one name of an import. member is what it takes from the module, if anything.
type binding struct{ name, module, member string }

// origin spells the module as a path, which the cache takes for no function's name, and the member only if it is renamed.
func (b binding) origin() string {
	origin := `import "./` + b.module + `"`
	switch b.member {
	case "":
		return origin
	case b.name:
		return origin + " ~"
	}
	return origin + " " + b.member
}

// key tells apart the imports of a package's modules, which all bind its name.
func (b binding) key() string {
	if b.member == "" && strings.HasPrefix(b.module, b.name+".") {
		return b.module
	}
	return b.name
}

func bindingsOf(statement *mutators.Node) (all []binding) {
	for _, part := range statement.Parts() {
		if part.Field != "name" {
			continue
		}
		b := binding{module: part.Text}
		b.name, _, _ = strings.Cut(part.Text, ".")
		if part.Is("aliased_import") {
			b = binding{name: part.Child("alias").Text, module: part.Child("name").Text}
		}
		if from := statement.Child("module_name"); from != nil {
			b.module, b.member = from.Text, b.module
		}
		all = append(all, b)
	}
	return all
}

func (m module) splitImports(statements []*mutators.Node, isSpelled func(name string) bool) {
	var order, libraries []string
	for _, statement := range statements {
		for _, b := range bindingsOf(statement) {
			origin, isRenamed := b.origin(), b.member != "" && b.member != b.name
			top, _, _ := strings.Cut(b.module, ".")
			if isStandard := slices.Contains(inertModules, top); !isStandard && top != "" && !m.own[top] {
				libraries = append(libraries, binding{module: b.module}.origin())
			} else if !isStandard {
				order = append(order, origin+" "+b.name)
			}
			switch m.Bind(b.name, origin); {
			case !isSpelled(b.name) && (m.holdsTests || isRenamed || settingName.MatchString(b.name) || path.Base(m.name) == "conftest.py"):
				m.Keep(origin + " as " + b.name)
			case m.holdsTests:
			case !isSpelled(b.name):
				m.passOn(b.name, origin)
			case isRenamed:
				// Other modules may know it by this name too.
				m.Add(lang.Declaration, b.name, origin)
			default:
				m.Add(lang.Import, m.name+" "+b.key(), origin)
			}
		}
	}
	// What a library does as it loads cannot be seen.
	m.Keep(strings.Join(slices.Compact(libraries), "\n"))
	if !m.holdsTests {
		m.Add(lang.Export, m.name, strings.Join(order, "\n"))
	}
}

// patternName returns the name to which a node assigns a pattern, if that calls nothing else.
func patternName(n *mutators.Node) *mutators.Node {
	value := n.Child("right")
	if !n.Is("assignment") || !n.Parent.Is("expression_statement") || !value.Child("function").Spells("re.compile") ||
		value.Child("arguments").Any(func(part *mutators.Node) bool { return part.Is("call", "named_expression") }) {
		return nil
	}
	if class := n.Within("class_definition"); class != nil && !descendsFromNothing(class) {
		return nil
	}
	return n.Child("left")
}

// descendsFromNothing reports whether all code that a class inherits is in its own file. Other code, as that of Enum, may list its attributes.
func descendsFromNothing(class *mutators.Node) bool {
	return !class.Parent.Is("decorated_definition") && !slices.ContainsFunc(class.Child("superclasses").Parts(), func(base *mutators.Node) bool {
		for earlier := class.PreviousPart(); earlier != nil; earlier = earlier.PreviousPart() {
			if earlier.Is("class_definition") && earlier.Child("name").Spells(base.Text) {
				return !descendsFromNothing(earlier)
			}
		}
		return !base.Spells("object", "ABC", "abc.ABC")
	})
}
