package syntax

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

const (
	// MaxDepth is the deepest tree that is read.
	MaxDepth = 1000
	// MaxParseTime is the backstop for text on which tree-sitter is not linear. It counts CPU time, so that a busy
	// machine loses no file to it.
	MaxParseTime = 10 * time.Second

	// Recovery from errors is slow, and only serves to find the line of the first.
	maxRecoverySteps = 2000
	// The binding copies each chunk to C and keeps it until the parse ends.
	chunkSize = 4096
)

// A Language is a tree-sitter grammar with its names at hand.
type Language struct {
	grammar *sitter.Language
	kinds   []kind
	fields  []string
}

type kind struct {
	name         string
	named, extra bool
}

// NewLanguage wraps a grammar. Extras are the kinds that may stand anywhere, such as comments.
func NewLanguage(grammar unsafe.Pointer, extras ...string) *Language {
	l := &Language{grammar: sitter.NewLanguage(grammar), fields: []string{""}}
	for id := uint16(0); uint32(id) < l.grammar.NodeKindCount(); id++ {
		name := l.grammar.NodeKindForId(id)
		l.kinds = append(l.kinds, kind{name: name, named: l.grammar.NodeKindIsNamed(id), extra: slices.Contains(extras, name)})
	}
	for id := uint16(1); uint32(id) <= l.grammar.FieldCount(); id++ {
		l.fields = append(l.fields, l.grammar.FieldNameForId(id))
	}
	return l
}

// A Tree is a parsed file.
type Tree struct {
	Text     string
	Masked   string // the text that the grammar read, if it got the real one wrong
	Root     *Node
	Comments []Span  // all extras, in order
	Faults   []*Node // what the parser skipped or had to make up
}

// Parse reads text. It is safe from many goroutines.
func (l *Language) Parse(text string) (*Tree, error) {
	return l.parseWithin(text, MaxParseTime)
}

func (l *Language) parseWithin(text string, limit time.Duration) (*Tree, error) {
	isSpent, stop := cpuBudget(limit)
	defer stop()
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(l.grammar); err != nil {
		return nil, fmt.Errorf("has no parser: %w", err)
	}
	watch := &watchdog{isSpent: isSpent}
	parsed := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		return chunkAt(text, offset)
	}, nil, &sitter.ParseOptions{ProgressCallback: watch.giveUp})
	if parsed == nil {
		if watch.recoverySteps > 0 {
			return nil, UnreadableAt(text, watch.firstError)
		}
		return nil, fmt.Errorf("takes over %s to parse", MaxParseTime)
	}
	defer parsed.Close()

	cursor := parsed.Walk()
	defer cursor.Close()
	c := copier{Language: l, tree: &Tree{Text: text}, cursor: cursor, faulty: parsed.RootNode().HasError()}
	root, _, err := c.copy(0)
	if err != nil {
		return nil, err
	}
	c.tree.Root = root
	if c.faulty && len(c.tree.Faults) == 0 { // a hidden token is missing
		return nil, UnreadableAt(text, c.lastFaulty)
	}
	return c.tree, nil
}

func chunkAt(text string, offset int) []byte {
	return []byte(text[min(offset, len(text)):min(offset+chunkSize, len(text))])
}

type watchdog struct {
	isSpent                   func() bool
	recoverySteps, firstError int
}

func (w *watchdog) giveUp(state sitter.ParseState) bool {
	if state.HasError {
		if w.recoverySteps == 0 {
			w.firstError = int(state.CurrentByteOffset)
		}
		w.recoverySteps++
	}
	return w.recoverySteps > maxRecoverySteps || w.isSpent()
}

type copier struct {
	*Language
	tree       *Tree
	cursor     *sitter.TreeCursor
	faulty     bool
	lastFaulty int
}

// copy returns the node under the cursor, or nil for an extra, and where tree-sitter says that it ends.
func (c *copier) copy(depth int) (*Node, int, error) {
	raw := c.cursor.Node()
	span := Span{int(raw.StartByte()), int(raw.EndByte())}
	if depth > MaxDepth {
		return nil, 0, TooDeepAt(c.tree.Text, span.Start)
	}
	k := kind{name: "ERROR", named: true}
	if id := int(raw.KindId()); id < len(c.kinds) {
		k = c.kinds[id]
	}
	if k.extra {
		c.tree.Comments = append(c.tree.Comments, span)
		return nil, span.End, nil
	}
	n := &Node{Span: span, Kind: k.name, Named: k.named, Field: c.fields[c.cursor.FieldId()]}
	if c.faulty && raw.HasError() {
		c.lastFaulty = span.Start
		if raw.IsError() || raw.IsMissing() {
			c.tree.Faults = append(c.tree.Faults, n)
		}
	}
	if c.cursor.GotoFirstChild() {
		if err := c.copyChildren(n, depth+1); err != nil {
			return nil, 0, err
		}
		c.cursor.GotoParent()
	}
	n.Text = n.In(c.tree.Text)
	return n, span.End, nil
}

// copyChildren also ends n at its last code, since tree-sitter lets a block take in the comments after it.
func (c *copier) copyChildren(n *Node, depth int) error {
	reached := n.Start
	for more := true; more; more = c.cursor.GotoNextSibling() {
		child, end, err := c.copy(depth)
		if err != nil {
			return err
		}
		reached = end
		if child != nil {
			child.Parent, child.index = n, len(n.Children)
			n.Children = append(n.Children, child)
		}
	}
	if len(n.Children) > 0 && strings.TrimSpace(c.tree.Text[min(reached, n.End):n.End]) == "" {
		n.End = n.LastChild().End
	}
	return nil
}
