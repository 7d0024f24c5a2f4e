package runner

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/mutators"
)

var (
	docstring = regexp.MustCompile(`^[\s(]*[rRuU]?("""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''|["'].*)`)
	asciiName = regexp.MustCompile(`^[\w.]+$`)
	decorator = regexp.MustCompile(`(?m)^\s*@\s*([\w.]+)`)
	// callsAsItIs matches the decorators that are known not to compile a function's code into something else.
	callsAsItIs = regexp.MustCompile(`^(pytest|functools|typing|contextlib|abc)\.|(^|\.)(property|cached_property|setter|deleter|staticmethod|` +
		`classmethod|abstractmethod|overload|override|contextmanager|cache|lru_cache|fixture)$`)
	testFile = regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_test)\.py$`)
	// testName matches a test's name, with its keyword where it is defined.
	testName = regexp.MustCompile(`\b(def\s+)?(test\w*)`)
	// plainHeader matches that of a function which calls nothing but a standard decorator, and literalDefault a default that no mutant elsewhere can change.
	plainHeader    = regexp.MustCompile(`^(@(property|staticmethod|classmethod|(contextlib\.)?(async)?contextmanager)\s+)?(async\s+)?def _?[a-zA-Z]\w*\([^()]*\)[^()]*$`)
	literalDefault = regexp.MustCompile(`=\s*(None|True|False|-?\d[\w.]*|b?"[^"=]*"|b?'[^'=]*'|\[\]|\{\})\s*[,)]`)
	// hookName matches the names that frameworks look for in a module.
	hookName = regexp.MustCompile(`(?i)^(pytest_|test|setup|teardown|load_tests$)`)
	// ownNames matches the means by which a module finds its functions without spelling their names.
	ownNames = regexp.MustCompile(`\b(globals|locals|vars|dir)\(\)|modules\[|\beval\(`)
	// listsMembers and readsHeaders are lang.Units.Lists and Inspects.
	listsMembers = regexp.MustCompile(`\b(get|has)attr\([^,]*,\s*([^"'\s]|["'][^"']*["']\s*[%+.])|\b(dir|vars|globals|getmembers\w*|attrgetter|methodcaller)\(|__dict__`)
	readsHeaders = regexp.MustCompile(`__(doc|annotations|defaults|kwdefaults|code)__|\b(getdoc|signature|getfullargspec|get_type_hints)\(`)
	// encodingComment is the only comment that Python reads.
	encodingComment = regexp.MustCompile(`coding[:=]`)
)

// unitsFrom returns the rules for a suite whose tests start in dir. own has the names of the project's outermost modules and packages.
func unitsFrom(dir string, own map[string]bool) lang.Units {
	split := func(name string, raw []byte) (string, []lang.Unit) { return splitUnits(name, raw, own) }
	ofTest := func(test model.Test) (setup, unit string) {
		_, function, _ := strings.Cut(test.Function, "::")
		return path.Join(dir, test.File), strings.ReplaceAll(function, "::", ".")
	}
	return lang.Units{Split: split, ByContent: true, OfTest: ofTest, Lists: listsMembers, Inspects: readsHeaders, PatternOf: lang.PatternsBy("re.compile(", patternName)}
}

// A module is a file that is being split.
type module struct {
	*lang.Splitter
	name string
	own  map[string]bool
	// acts says that it does more than define things, and looksUpNames that it finds its own without spelling them.
	holdsTests, acts, looksUpNames bool
}

func splitUnits(name string, raw []byte, own map[string]bool) (frame string, units []lang.Unit) {
	if path.Ext(name) != ".py" || strings.Contains(name, "-packages/") {
		return "", nil
	}
	file := lang.ReadOutline(name, raw)
	if file == nil {
		return "", nil
	}
	m := module{
		Splitter: lang.NewSplitter(file.Text, lang.CutComments(file.Text, file.Comments, encodingComment.MatchString)), name: name, own: own,
		holdsTests: testFile.MatchString(name), acts: actsAtImport(file.Root), looksUpNames: ownNames.MatchString(file.Text),
	}
	m.splitFunctions(file)
	m.splitDefinitions(file.Root)
	rest, units := m.Finish()
	switch {
	case m.holdsTests && m.acts:
		return "\n" + rest, append(units, lang.Unit{Kind: lang.Setup, Name: name})
	case m.holdsTests:
		return "", append(units, lang.Unit{Kind: lang.Setup, Name: name, Code: "\n" + rest})
	case m.acts:
		return "\n" + rest, append(units, lang.Unit{Kind: lang.Load, Name: name})
	case rest == "" && !isFoundByName(name):
		return "", units
	}
	return "\n" + rest, append(units, lang.Unit{Kind: lang.Module, Name: name})
}

// outermostNames returns those by which some files are imported from these folders.
func outermostNames(files, roots []string) map[string]bool {
	names := map[string]bool{}
	for _, root := range roots {
		for _, file := range files {
			if inside, is := paths.Inside(root, file); is {
				first, _, _ := strings.Cut(inside, "/")
				names[strings.TrimSuffix(first, ".py")] = true
			}
		}
	}
	return names
}

// isFoundByName reports whether Python or pytest loads a file that nothing imports.
func isFoundByName(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "__") || base == "conftest.py" || strings.HasSuffix(base, "customize.py")
}

func (m module) splitFunctions(file *mutators.Outline) {
	used, placed := map[string]bool{}, unconditional(file.Root)
	for _, match := range testName.FindAllStringSubmatch(file.Text, -1) {
		used[match[2]] = used[match[2]] || match[1] == ""
	}
	for _, f := range lang.Outermost(file.Functions) {
		bare, header, body := f.Name[strings.LastIndex(f.Name, ".")+1:], m.Code(f.Start, f.Body), m.Code(f.Body, f.End)
		// These two can be seen without a call.
		doc, yields := docstring.FindString(body), fmt.Sprint(strings.Contains(body, "yield"))
		if asciiName.MatchString(f.Name) && !mayBeRewritten(header) && m.addDoc(f.Name, doc) {
			doc = ""
		}
		isPublic, isMethod := !strings.HasPrefix(bare, "_"), bare != f.Name
		needsName := placed[f.Start] != nil && isInert(header) && !hookName.MatchString(bare) && !strings.Contains(body, ">>>")
		switch {
		case !asciiName.MatchString(f.Name):
		case m.holdsTests && strings.HasPrefix(bare, "test") && !used[bare] && !strings.Contains(header, "fixture"):
			m.Add(lang.Test, f.Name, m.Code(f.Start, f.End))
			m.Remove(f.Start, f.End)
		case mayBeRewritten(header):
		case needsName && isMethod && !m.holdsTests:
			// A base class may look for a private method too.
			m.AddWhole(f, lang.Method, header+doc+yields, true)
		case needsName && !isMethod && (!m.holdsTests || !isPublic) && !m.looksUpNames:
			m.AddWhole(f, lang.Header, header+doc+yields, isPublic)
		default:
			m.Add(lang.Function, f.Name, m.Code(f.Start, f.End))
			if m.Replace(f.Body, f.End, doc+yields); placed[f.Start] != nil && !m.holdsTests && !strings.Contains(header, "@") {
				m.splitAnnotations(f.Name, placed[f.Start])
			}
		}
	}
}

// unconditional returns the statements that lie in nothing but classes, by where they start.
func unconditional(block *mutators.Node) map[int]*mutators.Node {
	starts := map[int]*mutators.Node{}
	for _, statement := range block.Parts() {
		if starts[statement.Start] = statement; classOf(statement) != nil {
			maps.Copy(starts, unconditional(classOf(statement).Child("body")))
		}
	}
	return starts
}

// classOf returns the class that a statement defines, or nil.
func classOf(statement *mutators.Node) *mutators.Node {
	if bare := cmp.Or(statement.Child("definition"), statement); bare.Is("class_definition") {
		return bare
	}
	return nil
}

// isInert reports whether a function's definition runs none of the project's code.
func isInert(header string) bool {
	return plainHeader.MatchString(header) && len(literalDefault.FindAllString(header, -1)) == strings.Count(header, "=")
}

func mayBeRewritten(header string) bool {
	return slices.ContainsFunc(decorator.FindAllStringSubmatch(header, -1), func(match []string) bool { return !callsAsItIs.MatchString(match[1]) })
}

// actsAtImport reports whether code does more than define things. It has the rule of the shim's imports.py.
func actsAtImport(n *mutators.Node) bool {
	switch {
	case n.Is("function_definition", "lambda"), n.Is("if_statement") && strings.Contains(n.Child("condition").Text, "__name__"):
		return false
	case n.Is("delete_statement"), n.Is("call") && n.Parent.Is("expression_statement", "module", "statements"):
		return true
	case n.Is("assignment", "augmented_assignment"):
		left := n.Child("left")
		if left.Spells("pytest_plugins") || left.Any(func(part *mutators.Node) bool { return part.Is("attribute", "subscript") }) {
			return true
		}
	}
	return slices.ContainsFunc(n.Children, actsAtImport)
}
