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

// settingName matches a name that a framework may read from a module of settings.
var settingName = regexp.MustCompile(`^[A-Z][A-Z\d_]*$`)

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

// splitDefinitions follows the functions. Where a module acts as it loads, the place of each statement may matter.
func (m module) splitDefinitions(root *mutators.Node) {
	if m.splitDocs(m.name, root); m.acts || m.looksUpNames {
		return
	}
	var imports, assignments []*mutators.Node
	for _, statement := range root.Parts() {
		switch body := statement.Child("consequence").Parts(); {
		case isPlainImport(statement):
			imports = append(imports, statement)
		case statement.Is("if_statement") && statement.Child("condition").Spells("TYPE_CHECKING", "typing.TYPE_CHECKING") && statement.Child("alternative") == nil &&
			!slices.ContainsFunc(body, func(part *mutators.Node) bool { return !isPlainImport(part) }):
			m.Remove(statement.Start, statement.End)
		case statement.Is("expression_statement") && statement.First().Is("assignment") && isLiteral(statement.First().Child("right")) && !m.holdsTests:
			assignments = append(assignments, statement)
		}
	}
	spelled := m.spelledWithout(imports, assignments)
	for _, statement := range assignments {
		m.splitAssignment(statement, spelled)
	}
	m.splitImports(imports, spelled)
}

// spelledWithout removes statements, and returns the words of the other code.
func (m module) spelledWithout(imports, assignments []*mutators.Node) map[string]bool {
	for _, statement := range slices.Concat(imports, assignments) {
		m.Remove(statement.Start, statement.End)
	}
	return m.Words()
}

func (m module) splitAssignment(statement *mutators.Node, spelled map[string]bool) {
	left, right := statement.First().Child("left"), statement.First().Child("right")
	switch code := m.Code(statement.Start, statement.End); {
	case left.Spells("__all__") && right.Is("list", "tuple"):
		m.Keep("__all__")
		for _, entry := range right.Parts() {
			m.passOn(strings.Trim(entry.Text, `"'`), "__all__")
		}
	case left.Is("identifier") && spelled[left.Text] && !strings.HasPrefix(left.Text, "__"):
		m.Add(lang.Constant, left.Text, code)
		m.Add(lang.Export, left.Text, code)
	default:
		// Only a framework may read what the module itself does not.
		m.Keep(code)
	}
}

func (m module) passOn(name, origin string) {
	m.Add(lang.Declaration, name, origin)
	m.Add(lang.Export, name, origin)
}

func isPlainImport(statement *mutators.Node) bool {
	return statement.Is("import_statement", "import_from_statement") && statement.ChildOfKind("wildcard_import") == nil
}

// A binding is one name of an import. member is what it takes from the module, if anything.
type binding struct{ name, module, member string }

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

func (m module) splitImports(statements []*mutators.Node, spelled map[string]bool) {
	var order, libraries []string
	for _, statement := range statements {
		for _, b := range bindingsOf(statement) {
			origin, isRenamed := "import "+b.module, b.member != "" && b.member != b.name
			if isRenamed {
				origin += " " + b.member
			}
			top, _, _ := strings.Cut(b.module, ".")
			if isStandard := slices.Contains(inertModules, top); !isStandard && top != "" && !m.isInPackage(top) {
				libraries = append(libraries, "import "+b.module)
			} else if !isStandard {
				order = append(order, origin+" "+b.name)
			}
			switch m.Bind(b.name, origin); {
			case !spelled[b.name] && (m.holdsTests || isRenamed || settingName.MatchString(b.name) || path.Base(m.name) == "conftest.py"):
				m.Keep(origin + " as " + b.name)
			case m.holdsTests:
			case !spelled[b.name]:
				m.passOn(b.name, origin)
			case isRenamed:
				// Other modules may know it by this name too.
				m.Add(lang.Declaration, b.name, origin)
			default:
				m.Add(lang.Import, m.name+" "+b.name, origin)
			}
		}
	}
	// What a library does as it loads cannot be seen.
	m.Keep(strings.Join(slices.Compact(libraries), "\n"))
	if !m.holdsTests {
		m.Add(lang.Export, m.name, strings.Join(order, "\n"))
	}
}

// isInPackage reports whether the module lies in a package of that name.
func (m module) isInPackage(name string) bool {
	return slices.Contains(strings.Split(path.Dir(m.name), "/"), name)
}
