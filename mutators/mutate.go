package mutators

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/pragma"
	"mutbox/mutators/internal/regex"
	"mutbox/mutators/internal/syntax"
)

// Limits on one file.
const (
	// MaxFileSize is the most bytes of text that Mutate reads.
	MaxFileSize = 2 << 20
	// MaxDepth is the deepest syntax tree that Mutate reads.
	MaxDepth = syntax.MaxDepth
	// MaxMutantText is the most bytes that the mutants of all operators may replace and write in one file.
	MaxMutantText = 128 << 20
	// MaxPatternSize is the most bytes in a pattern that the regex operators read.
	MaxPatternSize = regex.MaxSize
)

// ErrGenerated is the error for a file whose first comments say that a program wrote it.
var ErrGenerated = errors.New("is generated")

// A Mutant replaces one span of a Source's Text.
type Mutant struct {
	ID, Operator string
	Start, End   int // byte offsets
	Replacement  string
	// Function is the qualified name of the innermost named function whose body holds the mutant, or "".
	Function string
	// Ignored is the reason, if a pragma or a default rule skips it.
	Ignored string
	// IsNoise is true for one that is made only on request.
	IsNoise bool
	// Pattern and MutatedPattern are set by the regex operators, with the call's flags written in.
	Pattern, MutatedPattern string
}

// Options choose the mutants. The zero value gives the defaults.
type Options struct {
	Operators Selection
	// Noise has the kinds that are made and tested after all.
	Noise     Noise
	NoPragmas bool
	Build     Build
	// Notice, if set, is called for each part of the file that an operator has to pass over.
	Notice func(line int, text string)
	// Gap, if set, is called for each definition that cannot be read, and the rest of the file is mutated.
	// Without it such a file is an error.
	Gap func(Gap)
}

// Mutate returns the mutants of a file, sorted by position. It is safe from many goroutines.
// An error means that the file is to be skipped; it is worded to follow the path: "does not parse at line 3".
func Mutate(s *Source, o Options) ([]Mutant, error) {
	if len(s.Text) > MaxFileSize {
		return nil, fmt.Errorf("is too large (over %d MiB)", MaxFileSize>>20)
	}
	if at := bareReturn.FindStringIndex(s.Text); at != nil {
		return nil, fmt.Errorf("has a carriage return without a line feed in line %d", s.line(at[0]))
	}
	read, err := s.read(o.Build)
	if err != nil && generatedNotice.MatchString(firstComments.FindString(s.Text)) {
		return nil, ErrGenerated
	} else if err != nil {
		return nil, err
	}
	tree := read.Tree
	if isGenerated(tree) {
		return nil, ErrGenerated
	}
	w := walker{writer: writer{s.grammar(), s.Text}, reader: read.Reader, holes: read.Holes, around: make([]*place, len(read.Holes))}
	w.regions = map[Noise][]syntax.Span{}
	w.visit(tree.Root, &place{})
	losses := w.dropUnreadable()
	if w.written > MaxMutantText {
		return nil, fmt.Errorf("has too much to mutate (over %d MiB of changes)", MaxMutantText>>20)
	}
	tree.Text = s.Text // the holes may hold pragmas
	var pragmas pragma.Rules
	if !o.NoPragmas {
		if pragmas, err = pragma.Read(pragma.File{Tree: tree, Outline: w.outline, Line: s.line, Operators: operatorsCalled, Uncovered: o.Build.Uncovered}); err != nil {
			return nil, err
		}
	}

	for _, loss := range losses {
		if loss.isSkipped(s, pragmas) {
			continue
		}
		if o.Gap == nil {
			return nil, loss.cause
		}
		o.Gap(loss.gap(s))
	}
	o.noticeUnreadPatterns(s, w.unreadPatterns)

	// Every operator has made its proposals, so that spans and IDs do not depend on which are on.
	w.markRegions()
	groups := groupByResult(s.Text, w.proposals)
	markSameCode(groups)
	var mutants []Mutant
	ids, choose := newNamer(s, tree.Comments), o.newChooser(s, pragmas, w.proposals)
	for _, equals := range groups {
		first := equals[0]
		m := Mutant{
			ID: ids.next(first), Start: first.Start, End: first.End, Replacement: first.Text,
			Function: first.place.function, Pattern: first.Pattern, MutatedPattern: first.MutatedPattern,
		}
		for _, p := range equals {
			if reason, isMade := choose(p); isMade && (m.Operator == "" || m.Ignored != "" && reason == "") {
				m.Operator, m.Ignored, m.IsNoise = p.operator.Name, reason, p.noise&unmade != 0
			}
		}
		if m.Operator != "" {
			mutants = append(mutants, m)
		}
	}
	slices.SortStableFunc(mutants, func(a, b Mutant) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return mutants, nil
}

// newChooser returns a function that says whether one of a file's proposals is made, and why it is ignored if it is.
func (o Options) newChooser(s *Source, pragmas pragma.Rules, proposals []*proposal) func(*proposal) (reason string, isMade bool) {
	compiles := func(p *proposal) bool { return !p.illTyped || o.Build.Unchecked || o.Build.Any }
	hasMutant := map[*syntax.Node]bool{}
	for _, p := range proposals {
		if p.operator.Default && p.operator.Name != lastResort && p.noise&(unmade|grammar.Wording) == 0 && compiles(p) {
			hasMutant[p.place.whole] = true
		}
	}
	wanted := o.Noise
	if o.Operators.named {
		wanted |= unmade
	}
	return func(p *proposal) (string, bool) {
		// Whether a function is bare depends on the build, and Any stands for every build.
		isNeedless := p.operator.Name == lastResort && hasMutant[p.place.whole] && !o.Build.Any
		line, noise := s.line(p.site.Start), p.noise
		if pragmas.Uncovered(line) {
			noise |= grammar.NoCover
		}
		if noise &^= wanted; !o.Operators.has(p.operator) || noise&unmade != 0 || isNeedless || !compiles(p) {
			return "", false
		}
		return cmp.Or(pragmas.Reason(p.operator.Name, line), p.place.excluded, reasonOf(noise)), true
	}
}

func (o Options) noticeUnreadPatterns(s *Source, offsets []int) {
	isOn := func(rank int) bool { return o.Operators.has(&operators[rank]) }
	if o.Notice == nil || !slices.ContainsFunc(ranksByRole[grammar.Pattern], isOn) {
		return
	}
	for _, offset := range offsets {
		o.Notice(s.line(offset), fmt.Sprintf("the regex operators skip this pattern: it has over %d bytes or %d levels of groups, or is not understood",
			MaxPatternSize, regex.MaxDepth))
	}
}

var (
	// firstComments finds the opening comments of a file that does not parse.
	firstComments   = regexp.MustCompile(`^(?:\s|(?:#|//).*|/\*(?s:.*?)\*/)*`)
	bareReturn      = regexp.MustCompile(`\r[^\n]`)
	generatedNotice = regexp.MustCompile(`(?i)@generated\b|generated\b.*\bdo not (edit|modify)|` +
		`^\W*(this )?((file|code|module) )?((is|was) )?(auto(matically)?[- ]?)?generated (by|from|with)\b`)
)

func isGenerated(tree *syntax.Tree) bool {
	code := tree.Root.First()
	for _, comment := range tree.Comments {
		if code != nil && comment.Start > code.Start {
			break
		}
		if generatedNotice.MatchString(strings.TrimSpace(comment.In(tree.Text))) {
			return true
		}
	}
	return false
}

// Witness looks, for a limited time, for a text in which only one of a regex mutant's two patterns finds a match.
func Witness(lang Language, pattern, mutated string) (text string, originalMatches, ok bool) {
	language, known := grammars[lang]
	if !known {
		return "", false, false
	}
	return regex.Witness(language.Regex, pattern, mutated)
}
