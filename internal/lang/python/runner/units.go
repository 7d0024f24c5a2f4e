package runner

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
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
	// plainHeader matches that of a function which has no decorator and calls nothing, and literalDefault a default that no mutant elsewhere can change.
	plainHeader    = regexp.MustCompile(`^(async\s+)?def _?[a-zA-Z]\w*\([^()]*\)[^()]*$`)
	literalDefault = regexp.MustCompile(`=\s*(None|True|False|-?\d[\w.]*|b?"[^"=]*"|b?'[^'=]*'|\[\]|\{\})\s*[,)]`)
	// hookName matches the names that frameworks look for in a module.
	hookName = regexp.MustCompile(`(?i)^(pytest_|test|setup|teardown|load_tests$)`)
	// ownNames matches the means by which a module finds its functions without spelling their names.
	ownNames = regexp.MustCompile(`\b(globals|locals|vars|dir)\(\)|modules\[|\beval\(`)
	// encodingComment is the only comment that Python reads.
	encodingComment = regexp.MustCompile(`coding[:=]`)
)

// unitsFrom returns the rules for a suite whose tests start in dir.
func unitsFrom(dir string) lang.Units {
	return lang.Units{Split: splitUnits, ByContent: true, OfTest: func(test model.Test) (setup, unit string) {
		_, function, _ := strings.Cut(test.Function, "::")
		return path.Join(dir, test.File), strings.ReplaceAll(function, "::", ".")
	}}
}

func splitUnits(name string, raw []byte) (frame string, units []lang.Unit) {
	if path.Ext(name) != ".py" || strings.Contains(name, "-packages/") {
		return "", nil
	}
	file := lang.ReadOutline(name, raw)
	if file == nil {
		return "", nil
	}
	text, holdsTests := file.Text, testFile.MatchString(name)
	comments := lang.CutComments(text, file.Comments, encodingComment.MatchString)
	used, looksUpNames := map[string]bool{}, ownNames.MatchString(text)
	for _, match := range testName.FindAllStringSubmatch(text, -1) {
		used[match[2]] = used[match[2]] || match[1] == ""
	}
	var cuts []lang.Cut
	for _, f := range lang.Outermost(file.Functions) {
		unit := lang.Unit{Kind: lang.Function, Name: f.Name, Code: lang.Excerpt(text, f.Start, f.End, comments)}
		bare, body := f.Name[strings.LastIndex(f.Name, ".")+1:], lang.Excerpt(text, f.Body, f.End, comments)
		// These two can be seen without a call.
		header, visible := lang.Excerpt(text, f.Start, f.Body, comments), fmt.Sprintf("%q %v", docstring.FindString(body), strings.Contains(body, "yield"))
		switch isPublic := !strings.HasPrefix(bare, "_"); {
		case !asciiName.MatchString(f.Name):
			continue
		case holdsTests && strings.HasPrefix(bare, "test") && !used[bare] && !strings.Contains(header, "fixture"):
			unit.Kind, cuts = lang.Test, append(cuts, lang.CutLines(text, f.Start, f.End))
		case mayBeRewritten(header):
			continue
		case (!holdsTests || !isPublic) && isInert(header) && bare == f.Name && isAtTop(text, f.Start) && !looksUpNames && !strings.Contains(body, ">>>") && !hookName.MatchString(bare):
			units, cuts = append(units, lang.Unit{Kind: lang.Header, Name: f.Name, Code: header + visible}), append(cuts, lang.CutLines(text, f.Start, f.End))
			if isPublic {
				units = append(units, lang.Unit{Kind: lang.Export, Name: f.Name, Code: f.Name})
			}
		default:
			cuts = append(cuts, lang.Cut{Start: f.Body, End: f.End, Left: visible})
		}
		units = append(units, unit)
	}
	rest := "\n" + strings.TrimSpace(lang.Without(text, append(cuts, comments...)))
	switch acts := actsAtImport(file.Root); {
	case holdsTests && acts:
		return rest, append(units, lang.Unit{Kind: lang.Setup, Name: name})
	case holdsTests:
		return "", append(units, lang.Unit{Kind: lang.Setup, Name: name, Code: rest})
	case acts:
		return rest, append(units, lang.Unit{Kind: lang.Load, Name: name})
	}
	return rest, units
}

// isInert reports whether a function's definition runs none of the project's code.
func isInert(header string) bool {
	return plainHeader.MatchString(header) && len(literalDefault.FindAllString(header, -1)) == strings.Count(header, "=")
}

func isAtTop(text string, at int) bool { return at == 0 || text[at-1] == '\n' }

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
