package jstest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

var (
	// pragma matches a comment that a bundler or a test framework may read, and typePragma one that a type checker may.
	pragma     = regexp.MustCompile(`@(jsx|flow|vite|jest|__|license|preserve)|^/[/*]\s*#|#__|^#|webpack`)
	typePragma = regexp.MustCompile(`@(ts-|internal|type(def)?\b|param|returns?\s*\{)|^///`)
	// startsWithDirective matches a body before whose first statement nothing may be put.
	startsWithDirective = regexp.MustCompile(`^\{(\s|//.*|/\*(?s:.*?)\*/)*['"]`)
	// definesTests matches a call that may define a test or a group of them.
	definesTests = regexp.MustCompile(`\b(it|test|specify|describe|suite|context)\s*(\.\w+\s*)*[(\x60]`)
	projectMark  = regexp.MustCompile(`^\[[^\]]*\] `)
)

// unitsOf returns the cache's rules for the suite of a plan. erasesTypes says that nothing checks those.
func unitsOf(tree *project.Tree, plan *npm.Plan, erasesTypes bool) lang.Units {
	sharesProcess := slices.ContainsFunc(plan.Tests, func(step npm.Step) bool {
		return !slices.Contains([]string{"jest", "vitest", "node", "ava"}, nameOf(step))
	})
	return lang.Units{
		Split: func(name string, raw []byte) (string, []lang.Unit) {
			if _, isCode := slices.BinarySearch(tree.Code, name); isCode {
				return splitCode(name, raw, erasesTypes)
			}
			return splitTests(name, raw, sharesProcess)
		},
		OfTest: func(test model.Test) (setup, unit string) {
			return test.File, testUnit(test.File, projectMark.ReplaceAllString(test.Name, ""))
		},
		Lists:    listsMembers,
		Inspects: readsHeaders,
		// TypeScript infers the types of functions from their bodies.
		Rejects: func(string) bool { return false },
	}
}

// testUnit names a test alike however its framework joins the titles.
func testUnit(file, title string) string { return file + "::" + strings.ReplaceAll(title, " > ", " ") }

func readScript(name string, raw []byte) *mutators.Outline {
	kind, _ := mutators.LanguageOf(name)
	if kind != mutators.JavaScript && kind != mutators.TypeScript || mutators.IsComponent(name) || strings.Contains(name, "node_modules/") {
		return nil
	}
	return lang.ReadOutline(name, raw)
}

// followable returns the outermost functions that can start with a probe. Older TypeScript lets nothing come before super().
func followable(name string, file *mutators.Outline) []mutators.Function {
	return slices.DeleteFunc(lang.Outermost(file.Functions), func(f mutators.Function) bool {
		return startsWithDirective.MatchString(file.Text[f.Body:f.End]) || isTypeScript(name) && strings.Contains(file.Text[f.Body:f.End], "super(")
	})
}

func isTypeScript(name string) bool {
	kind, _ := mutators.LanguageOf(name)
	return kind == mutators.TypeScript
}

// splitTests makes a unit of each test whose whole name is spelled out. If the test files share a process, one that
// does more than define things as it loads counts for them all.
func splitTests(name string, raw []byte, sharesProcess bool) (frame string, units []lang.Unit) {
	if path.Ext(name) == "" || len(raw) > mutators.MaxFileSize || !definesTests.Match(raw) {
		return "", nil
	}
	file := readScript(name, raw)
	if file == nil {
		return "", nil
	}
	speaksToTool := func(comment string) bool {
		return strings.Contains(comment, "@") || pragma.MatchString(comment) || typePragma.MatchString(comment)
	}
	splitter := lang.NewSplitter(file.Text, lang.CutComments(file.Text, file.Comments, speaksToTool))
	acts, hasTests := false, false
	var visit func(block *mutators.Node, titles string)
	visit = func(block *mutators.Node, titles string) {
		for _, statement := range block.Parts() {
			callee, title, body := definitionIn(statement)
			switch hasTests = hasTests || definesTests.MatchString(callee+"("); {
			case title != "" && body.Is("statement_block") && slices.Contains([]string{"describe", "suite", "context"}, callee):
				visit(body, titles+title+" ")
			case title != "" && body != nil && slices.Contains([]string{"it", "test", "specify"}, callee) && !definesTests.MatchString(body.Text):
				splitter.Add(lang.Test, testUnit(name, titles+title), statement.Text)
				splitter.Remove(statement.Start, statement.End)
			default:
				acts = acts || actsAtLoad(statement, titles != "")
			}
		}
	}
	if visit(file.Root, ""); !hasTests {
		return "", nil
	}
	bindImports(splitter, name, file.Root.Parts())
	rest, units := splitter.Finish()
	if rest = "\n" + rest; acts && sharesProcess {
		return rest, append(units, lang.Unit{Kind: lang.Setup, Name: name})
	}
	return "", append(units, lang.Unit{Kind: lang.Setup, Name: name, Code: rest})
}

// definitionIn takes apart a statement such as it("title", () => {}). The title is empty unless it is a plain string.
func definitionIn(statement *mutators.Node) (callee, title string, body *mutators.Node) {
	call := statement.First()
	if !statement.Is("expression_statement") || !call.Is("call_expression") {
		return "", "", nil
	}
	arguments := call.Child("arguments").Parts()
	if len(arguments) >= 2 && arguments[0].Is("string") && !strings.Contains(arguments[0].Text, `\`) {
		title, body = arguments[0].Text[1:len(arguments[0].Text)-1], arguments[1].Child("body")
	}
	return call.Child("function").Text, title, body
}

var (
	defers = regexp.MustCompile(`^(it|test|specify)(\.skip)?$`)
	isHook = regexp.MustCompile(`^((before|after)(Each|All)?|this\.(timeout|slow|retries))$`)
	groups = regexp.MustCompile(`^(describe|suite|context)(\.skip)?$|\.forEach$`)
)

// actsAtLoad reports whether code does more than define things. A hook outside every group runs for all files.
func actsAtLoad(n *mutators.Node, inGroup bool) bool {
	switch {
	case n.Is("function_declaration", "method_definition"), n.Is("arrow_function", "function_expression", "function") && n.Parent.Is("variable_declarator", "pair"):
		return false
	case n.Is("import_statement"):
		return n.ChildOfKind("import_clause", "import_require_clause") == nil
	case n.Is("assignment_expression", "augmented_assignment_expression") && !n.Child("left").Is("identifier"), n.Is("delete"):
		return true
	case n.Is("call_expression") && n.Parent.Is("expression_statement"):
		callee := n.Child("function").Text
		if defers.MatchString(callee) || inGroup && isHook.MatchString(callee) {
			return false
		} else if !groups.MatchString(callee) {
			return true
		}
		inGroup = inGroup || !strings.HasSuffix(callee, ".forEach")
	}
	return slices.ContainsFunc(n.Children, func(child *mutators.Node) bool { return actsAtLoad(child, inGroup) })
}
