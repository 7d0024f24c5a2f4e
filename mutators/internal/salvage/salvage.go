// Package salvage reads a file in spite of code that its parser cannot read, by blanking as little as it can.
package salvage

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// Each try parses the whole file again. A file gets as many tries as fit in maxBytes, within these two bounds.
const (
	maxBytes = 24 << 20
	minTries = 12
	maxTries = 1000
)

// A File is a parsed text, in which the holes are blank.
type File struct {
	Tree   *syntax.Tree
	Reader grammar.Reader
	Holes  []Hole // in order and apart
}

// A Hole is a statement, a member or a definition that the parser could not read.
type Hole struct {
	syntax.Span
	Cause *syntax.Unreadable
	// IsDeclaration is true if it would have had no mutants.
	IsDeclaration bool
	// isClosed is true if it ends with a semicolon or a brace.
	isClosed bool
}

// An attempt is the parse of a text with some holes in it.
type attempt struct {
	File
	text  string
	fault *syntax.Unreadable // the first that is left, or nil
}

type salvager struct {
	*grammar.Grammar
	original string
	build    grammar.Build
	tries    int                // that are left
	furthest *syntax.Unreadable // of the faults that were met
}

// Read parses a text. It fails if the code around a fault cannot be told from the rest, as when a bracket is not closed.
func Read(language *grammar.Grammar, text string, build grammar.Build) (*File, error) {
	s := salvager{Grammar: language, original: text, build: build, tries: min(max(maxBytes/(len(text)+1), minTries), maxTries)}
	now, err := s.parse(text)
	if err != nil {
		return nil, err
	}
	s.furthest = now.fault
	if now = s.passFaults(now); now == nil {
		return nil, s.refusal(s.furthest)
	}
	s.restorePragmas(&now.File)
	return &now.File, nil
}

func (s *salvager) parse(text string) (*attempt, error) {
	tree, reader, err := s.Read(text, s.build)
	fault, isLocal := errors.AsType[*syntax.Unreadable](err)
	if err != nil && !isLocal {
		return nil, err
	}
	return &attempt{File: File{Tree: tree, Reader: reader}, text: text, fault: fault}, nil
}

// passFaults blanks the smallest piece around the first fault that lets the parser get past it and all later ones.
// It returns nil if there is none.
func (s *salvager) passFaults(now *attempt) *attempt {
	if now.fault == nil {
		return now
	}
	if now.fault.Offset > s.furthest.Offset {
		s.furthest = now.fault
	}
	pieces := s.piecesAround(now.text, now.fault)
	now.fault.Tree = nil // one for each hole would fill the memory
	for _, piece := range pieces {
		for _, filler := range s.Fillers {
			if s.tries--; s.tries < 0 {
				return nil
			}
			next, err := s.parse(fill(now.text, piece, filler))
			if err != nil || next.fault != nil && !isBeyond(next.text, next.fault.Offset, piece, now.fault.Offset) {
				continue
			}
			next.Holes = s.withHole(now.Holes, piece, now.fault)
			if done := s.passFaults(next); done != nil {
				return done
			}
			break // what is left of the statement may have run on into later code, so a larger piece is tried
		}
	}
	return nil
}

func fill(text string, piece syntax.Span, filler string) string {
	filled := []byte(text)
	syntax.Blank(filled[piece.Start:piece.End])
	if firstLine, _, _ := strings.Cut(piece.In(text), "\n"); len(filler) <= len(strings.TrimSuffix(firstLine, "\r")) {
		copy(filled[piece.Start:], filler)
	}
	return string(filled)
}

func (s *salvager) withHole(holes []Hole, piece syntax.Span, cause *syntax.Unreadable) []Hole {
	code := piece.In(s.original)
	holes = slices.DeleteFunc(slices.Clone(holes), func(h Hole) bool { return piece.Contains(h.Span) })
	holes = append(holes, Hole{piece, cause, s.isDeclaration(code), strings.ContainsAny(code[len(code)-1:], ";}")})
	slices.SortFunc(holes, func(a, b Hole) int { return a.Start - b.Start })
	return holes
}

// isBeyond reports whether a fault is a new one. If the parser fails at the first token after a piece, the blank is to blame.
func isBeyond(text string, offset int, piece syntax.Span, earlier int) bool {
	return offset > max(earlier, piece.End) && strings.TrimSpace(text[piece.End:offset]) != ""
}

func (s *salvager) isDeclaration(code string) bool {
	return s.Declaration != nil && s.Declaration.MatchString(code) && scan(code, s.Comment).isOneStatement
}

// refusal calls a file broken only if its brackets do not pair up.
func (s *salvager) refusal(fault *syntax.Unreadable) error {
	if fault.TooDeep || !scan(s.original, s.Comment).isBalanced || strings.TrimSpace(s.original) == "" {
		return fault
	}
	return fmt.Errorf("has syntax in line %d that is wrong, or unknown to mutbox", fault.Line)
}

var pragma = regexp.MustCompile(`(?:#|//)[ \t]*(?:pragma:|Stryker)[^\r\n]*|/\*[ \t]*(?:pragma:|Stryker).*?\*/`)

// restorePragmas puts back the comments in the holes that bear on the code around them.
func (s *salvager) restorePragmas(f *File) {
	if len(f.Holes) == 0 {
		return
	}
	for _, hole := range f.Holes {
		for _, at := range pragma.FindAllStringIndex(hole.In(s.original), -1) {
			f.Tree.Comments = append(f.Tree.Comments, syntax.Span{Start: hole.Start + at[0], End: hole.Start + at[1]})
		}
	}
	slices.SortFunc(f.Tree.Comments, func(a, b syntax.Span) int { return a.Start - b.Start })
}

// MayHaveMisled reports whether a statement stands right after a hole, which may be its start or a header such as `if (a)`.
func (f *File) MayHaveMisled(n *syntax.Node) bool {
	return slices.ContainsFunc(f.Holes, func(h Hole) bool {
		return h.End <= n.Start && !h.isClosed && strings.TrimSpace(f.Tree.Text[h.End:n.Start]) == ""
	})
}
