package rust

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	sitterrust "github.com/tree-sitter/tree-sitter-rust/bindings/go"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

var language = syntax.NewLanguage(sitterrust.Language(), "line_comment", "block_comment")

// A file is a tree in which the well-known macros are read as code, and attributes have marked what is not built.
type file struct {
	*syntax.Tree
	build            g.Build
	unbuilt, skipped map[*node]bool
}

func parse(text string, build g.Build) (*file, error) {
	tree, err := parser.Read(text)
	if err != nil {
		return nil, err
	}
	f := &file{Tree: tree, build: build, unbuilt: map[*node]bool{}, skipped: map[*node]bool{}}
	f.openMacros()
	f.Root.Walk(f.applyAttributes)
	for i, comment := range f.Comments { // a doc comment takes in its line end
		f.Comments[i].End = comment.Start + len(strings.TrimRight(comment.In(text), "\r\n"))
	}
	return f, nil
}

// openMacros parses the file again with its macros in disguise. Those that then do not parse stay closed.
func (f *file) openMacros() {
	disguises := f.findDisguises()
	for tries := 0; tries < 2 && len(disguises) > 0; tries++ {
		masked := []byte(cmp.Or(f.Masked, f.Text))
		for _, d := range disguises {
			for _, e := range d.edits {
				copy(masked[e.Start:e.End], e.Text+strings.Repeat(" ", e.End-e.Start))
			}
		}
		tree, err := language.Parse(string(masked))
		if err != nil {
			return
		}
		faults := slices.DeleteFunc(tree.Faults, isInMacro)
		if len(faults) == 0 {
			f.unmask(tree, disguises)
			return
		}
		disguises = slices.DeleteFunc(disguises, func(d disguise) bool {
			i := sort.Search(len(faults), func(i int) bool { return faults[i].End >= d.Start })
			return i < len(faults) && faults[i].Start <= d.End
		})
	}
}

// unmask takes over a tree of the disguised text, and gives it the real one.
func (f *file) unmask(tree *syntax.Tree, disguises []disguise) {
	kinds := map[syntax.Span]string{}
	var dead []syntax.Span
	for _, d := range disguises {
		kinds[d.Span] = d.kind
		dead = append(dead, d.dead...)
	}
	slices.SortFunc(dead, func(a, b syntax.Span) int { return a.Start - b.Start })
	tree.Text, tree.Comments = f.Text, f.Comments
	deadUntil := 0
	tree.Root.Walk(func(n *node) {
		n.Text = n.In(f.Text)
		if kind := kinds[n.Span]; kind != "" && n.Is("call_expression", "foreign_mod_item") {
			n.Kind = kind
		}
		for ; len(dead) > 0 && dead[0].Start <= n.Start; dead = dead[1:] {
			deadUntil = max(deadUntil, dead[0].End)
		}
		if n.End <= deadUntil && n.Parent != nil {
			f.unbuilt[n] = true
		}
	})
	f.Tree = tree
}

// walkBuilt visits n and all below it that is compiled outside tests.
func (f *file) walkBuilt(n *node, visit func(*node)) {
	if !f.unbuilt[n] && n.Named && !n.Is("token_tree", "macro_definition") {
		visit(n)
		for _, child := range n.Children {
			f.walkBuilt(child, visit)
		}
	}
}
