package npm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An edit replaces the bytes of shell code from start to end.
type edit struct {
	start, end uint
	text       string
}

// rewrite applies the edits that visit finds among the nodes of shell code. It does not look inside a node that has an
// edit, even an empty one. Code that cannot be parsed stays as it is.
func rewrite(code string, visit func(syntax.Node) (edit, bool)) string {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(code), "")
	if err != nil {
		return code
	}
	var edits []edit
	syntax.Walk(file, func(node syntax.Node) bool {
		found, ok := visit(node)
		if ok {
			edits = append(edits, found)
		}
		return !ok
	})
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.end, a.end) })
	for _, e := range edits {
		code = code[:e.start] + e.text + code[e.end:]
	}
	return code
}

const nodeOptions = "NODE_OPTIONS="

// Preloading makes each Node.js process of the step load a file first, even where the step sets NODE_OPTIONS itself.
func (s Step) Preloading(file string) Step {
	// Node.js splits the variable as a shell would, but knows only double quotes.
	option := Quoted("--require " + strconv.Quote(file) + " ")[0].Text
	addOption := func(node syntax.Node) (edit, bool) {
		var sets bool
		switch node := node.(type) {
		case *syntax.Assign:
			sets = node.Name != nil && node.Name.Value+"=" == nodeOptions
		case *syntax.Word:
			// This is an argument of export, env or cross-env.
			first, isPlain := node.Parts[0].(*syntax.Lit)
			sets = isPlain && strings.HasPrefix(first.Value, nodeOptions)
		}
		if !sets {
			return edit{}, false
		}
		at := node.Pos().Offset() + uint(len(nodeOptions))
		return edit{at, at, option}, true
	}
	s.Variables = slices.Concat([]string{nodeOptions + `"$NODE_OPTIONS"`}, s.Variables)
	for i, variable := range s.Variables {
		s.Variables[i] = rewrite(variable, addOption)
	}
	s.Code = rewrite(s.Code, addOption)
	return s
}

// withoutCheckers takes the linters out of a step that is shell code, and returns them as steps of their own.
func withoutCheckers(step Step) (rest Step, removed []Step) {
	rest = step
	rest.Code = rewrite(step.Code, func(node syntax.Node) (edit, bool) {
		statement, isStatement := node.(*syntax.Stmt)
		if !isStatement || firstCall(statement) == nil {
			// What a formatter prints into a variable or a pipe may be needed.
			_, isCaptured := node.(*syntax.CmdSubst)
			return edit{}, isCaptured
		}
		start, end := statement.Cmd.Pos().Offset(), statement.Cmd.End().Offset()
		inner := unwrap(parse(Step{Package: step.Package}, step.Code[start:end])[0])
		if slices.ContainsFunc(statement.Redirs, keepsData) || !slices.Contains(checkers, inner.program()) && !callsCheckScript(inner) {
			return edit{}, true
		}
		removed = append(removed, inner)
		return edit{start, end, "true"}, true
	})
	return rest, removed
}

// callsCheckScript is true for such as npm run lint. The script may be another package's, so only its name can tell.
func callsCheckScript(step Step) bool {
	if !slices.Contains(managers, step.program()) || len(step.Words) == 0 {
		return false
	}
	names := slices.DeleteFunc(slices.Clone(step.Words[1:]), func(word Word) bool { return slices.Contains(idleOptions, word.Value) })
	return len(names) == 1 && roleOfScript(names[0].Value) == checks && !strings.HasPrefix(names[0].Value, "test")
}
