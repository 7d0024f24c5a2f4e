package golang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"mutbox/mutators/gosyntax"
	"mutbox/mutators/internal/syntax"
)

// statements is the kind of the node that holds the statements of a block, a case or the file.
const statements = "statements"

// A file is a parsed text. The walker gets a copy of its shape, and the reader answers from the original.
type file struct {
	text      string
	root      *ast.File
	originals map[*syntax.Node]ast.Node
	parents   map[ast.Node]ast.Node
}

func parse(text string) (*file, *syntax.Tree, error) {
	root, err := gosyntax.Parse(token.NewFileSet(), "", text)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		// The list is sorted by line, which a //line comment can change.
		first := slices.MinFunc(faults, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
		if strings.HasPrefix(first.Msg, "exceeded max") {
			return nil, nil, syntax.TooDeepAt(text, first.Pos.Offset)
		}
		return nil, nil, syntax.UnreadableAt(text, first.Pos.Offset)
	} else if err != nil {
		return nil, nil, fmt.Errorf("does not parse: %w", err)
	}
	f := &file{text: text, root: root, originals: map[*syntax.Node]ast.Node{}, parents: map[ast.Node]ast.Node{}}
	tree := &syntax.Tree{Text: text}
	if tree.Root, err = f.copy(root, 0); err != nil {
		return nil, nil, err
	}
	tree.Root.Kind = statements
	for _, group := range root.Comments {
		for _, comment := range group.List {
			tree.Comments = append(tree.Comments, f.commentAt(f.offset(comment.Pos())))
		}
	}
	return f, tree, nil
}

func (f *file) copy(n ast.Node, depth int) (*syntax.Node, error) {
	if depth > syntax.MaxDepth {
		return nil, syntax.TooDeepAt(f.text, f.offset(n.Pos()))
	}
	var children []*syntax.Node
	for _, child := range childrenOf(n) {
		f.parents[child] = n
		copied, err := f.copy(child, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, copied)
	}
	if count := len(statementsOf(n)); count > 0 {
		list, header := &syntax.Node{Kind: statements, Named: true}, len(children)-count
		list.Adopt(f.text, children[header:]...)
		children = append(children[:header:header], list)
	}
	copied := &syntax.Node{Named: true}
	if len(children) > 0 {
		copied.Adopt(f.text, children...)
	}
	copied.Span = f.span(n)
	if f.isBody(n) { // a pragma after the brace covers the whole header
		copied.Start = f.offset(f.parents[n].Pos())
	}
	copied.Text = copied.In(f.text)
	f.originals[copied] = n
	return copied, nil
}

func childrenOf(n ast.Node) (children []ast.Node) {
	ast.Inspect(n, func(child ast.Node) bool {
		if child != nil && child != n && !is[*ast.CommentGroup](child) {
			children = append(children, child)
		}
		return child == n
	})
	return children
}

func statementsOf(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// isBody reports whether n is a block with a header of its own.
func (f *file) isBody(n ast.Node) bool {
	if parent, ok := f.parents[n].(*ast.IfStmt); ok {
		return n == parent.Body
	}
	return is[*ast.BlockStmt](n) && statementsOf(f.parents[n]) == nil
}

// commentAt finds the end in the text, since the parser drops a comment's carriage returns.
func (f *file) commentAt(start int) syntax.Span {
	if rest, ok := strings.CutPrefix(f.text[start:], "/*"); ok {
		return syntax.Between(start, start+strings.Index(rest, "*/")+len("/**/"))
	}
	line, _, _ := strings.Cut(f.text[start:], "\n")
	return syntax.Between(start, start+len(strings.TrimSuffix(line, "\r")))
}

func (f *file) offset(p token.Pos) int { return int(p - f.root.FileStart) }

func (f *file) span(n ast.Node) syntax.Span {
	return syntax.Between(f.offset(n.Pos()), f.offset(n.End()))
}

func (f *file) tokenAt(p token.Pos, t token.Token) syntax.Span {
	return syntax.Between(f.offset(p), f.offset(p)+len(t.String()))
}

func (f *file) textOf(n ast.Node) string { return f.span(n).In(f.text) }

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}
