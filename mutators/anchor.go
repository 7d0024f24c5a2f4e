package mutators

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// nearbyWords bounds the words on each side that go into an anchor.
const nearbyWords = 16

// An Anchored is a mutant with a second identifier, its anchor. Unlike the ID, the anchor survives a formatter that wraps
// or joins the lines of the statement. It changes only when nearby words of that statement change.
type Anchored struct {
	Mutant
	Anchor string
	// From and To are the line and column of its start and its end.
	From, To [2]int
}

// Anchors returns the mutants of all operators in a text that is decoded already, as that of a report is.
// It returns none for a file that is not mutated.
func Anchors(path, text string) (anchored []Anchored) {
	language, known := LanguageOf(path)
	if !known {
		return nil
	}
	s := &Source{Path: path, Language: language}
	s.setText(text)
	all, _ := Select([]string{"all"}, nil) // The name is valid.
	mutants, err := Mutate(s, Options{Operators: all, NoPragmas: true, Build: Build{Any: true}})
	if err != nil {
		return nil
	}
	read, err := s.read(Build{Any: true})
	if err != nil {
		return nil
	}
	outline := newWording(s.grammar(), read.Tree, read.Reader)
	seen := map[[sha256.Size]byte]int{}
	for _, m := range mutants {
		likeness := sha256.Sum256([]byte(outline.around(m)))
		sum := sha256.Sum256(fmt.Append(likeness[:], seen[likeness]))
		seen[likeness]++
		a := Anchored{Mutant: m, Anchor: hex.EncodeToString(sum[:idDigits/2])}
		a.From[0], a.From[1] = s.Position(m.Start)
		a.To[0], a.To[1] = s.Position(m.End)
		anchored = append(anchored, a)
	}
	return anchored
}

// A word is a name, a number or a sign of the code.
type word struct {
	syntax.Span
	text string
	// scope names the definition around it. Words have the same run if no statement starts or ends between them.
	scope string
	run   int
	// opens counts the binary operations that start here. It stands in for the parentheses, which are left out.
	opens int
}

// A wording is a file's code as a list of words, without the layout that formatters change.
type wording struct {
	*grammar.Grammar
	words []word
}

var (
	// wordForm takes an empty pair of brackets or quotes as one word, and so the space that JSX needs at the end of a line.
	wordForm = regexp.MustCompile(`[\pL\pN_]+|\{["'] ["']\}|\(\s*\)|\{\s*\}|\S`)
	// layoutWord matches what a formatter adds and drops as it wraps a line.
	layoutWord = regexp.MustCompile(`^([(){},;\\]|\{. .\})$`)
)

func (w *wording) split(text string) (words []word) {
	for _, at := range wordForm.FindAllStringIndex(text, -1) {
		if found := text[at[0]:at[1]]; !layoutWord.MatchString(found) && !slices.Contains(w.BracketWords, found) {
			found = strings.ReplaceAll(strings.Join(strings.Fields(found), ""), "'", `"`)
			words = append(words, word{Span: syntax.Span{Start: at[0], End: at[1]}, text: found})
		}
	}
	return words
}

func newWording(g *grammar.Grammar, tree *syntax.Tree, reader grammar.Reader) *wording {
	code := []byte(tree.Text)
	for _, comment := range tree.Comments {
		copy(code[comment.Start:], strings.Repeat(" ", comment.End-comment.Start))
	}
	w := &wording{Grammar: g}
	w.words = w.split(string(code))
	startsRun := make([]bool, len(w.words)+1)
	var visit func(n *syntax.Node, scope string)
	visit = func(n *syntax.Node, scope string) {
		first, end := w.within(n.Span)
		if n.Parent.Is(g.Blocks...) && !w.hasOptionalBraces(n) {
			startsRun[first], startsRun[end] = true, true
		}
		if d, ok := reader.Defines(n); ok {
			scope += d.StoredName() + "."
			for i := first; i < end; i++ {
				w.words[i].scope = scope
			}
		}
		if first < end && n.Child("left") != nil && n.Child("right") != nil {
			w.words[first].opens++
		}
		for _, child := range n.Parts() {
			// Parentheses change how a type is parsed, as in Python's `(int | None)`.
			if child.Field != "type" {
				visit(child, scope)
			}
		}
	}
	visit(tree.Root, "")
	for i := 1; i < len(w.words); i++ {
		if w.words[i].run = w.words[i-1].run; startsRun[i] {
			w.words[i].run++
		}
	}
	return w
}

// hasOptionalBraces reports whether a statement is alone in a block that a formatter may take away.
func (w *wording) hasOptionalBraces(statement *syntax.Node) bool {
	return statement.Parent.Parent.Is(w.BracedWhenWrapped...) && statement.PreviousPart() == nil && statement.NextPart() == nil
}

// within returns the range of the words that a span touches.
func (w *wording) within(span syntax.Span) (first, end int) {
	first = sort.Search(len(w.words), func(i int) bool { return w.words[i].End > span.Start })
	end = sort.Search(len(w.words), func(i int) bool { return w.words[i].Start >= span.End })
	return first, max(first, end)
}

// around describes a mutant by its scope, the words that it replaces, their neighbours, and the words that it writes.
func (w *wording) around(m Mutant) string {
	if len(w.words) == 0 {
		return m.Replacement
	}
	first, end := w.within(syntax.Span{Start: m.Start, End: m.End})
	// A mutant that touches no word belongs with the one before it.
	opening, closing := w.words[max(0, min(first, end-1))], w.words[max(0, end-1)]
	from, to := first, end
	for from > max(0, first-nearbyWords) && w.words[from-1].run == opening.run {
		from--
	}
	for to < min(len(w.words), end+nearbyWords) && w.words[to].run == closing.run {
		to++
	}
	var text strings.Builder
	text.WriteString(opening.scope)
	for _, part := range [][]word{w.words[from:first], w.words[first:end], w.words[end:to], w.split(m.Replacement)} {
		text.WriteString("\n")
		for _, word := range part {
			text.WriteString(strings.Repeat("(", word.opens) + word.text + " ")
		}
	}
	return text.String()
}
