package regex

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

const (
	witnessTime    = time.Second
	witnessSamples = 300
	maxWitnessSize = 200

	// Shorthands mean the same for ASCII with or without Unicode flags, so the filling keeps to it.
	alphabet = "a0 A_-!z9.\n"
)

// Witness returns a text in which only one of two patterns finds a match. It prefers a text
// that also tells them apart as a whole match, since it does not know how the pattern is used.
func Witness(d Dialect, pattern, mutated string) (text string, originalMatches, ok bool) {
	original, mutant := parse(d, pattern, ""), parse(d, mutated, "")
	if original == nil || mutant == nil {
		return "", false, false
	}
	anywhere := pair{compile(original, "", ""), compile(mutant, "", "")}
	whole := pair{compile(original, `\A`, `\z`), compile(mutant, `\A`, `\z`)}
	deadline := time.Now().Add(witnessTime)
	for _, candidate := range candidates(original, mutant) {
		if time.Now().After(deadline) {
			break
		}
		first, differ := anywhere.tell(candidate)
		if !differ {
			continue
		}
		if wholeFirst, wholeDiffer := whole.tell(candidate); wholeDiffer && wholeFirst == first {
			return candidate, first, true
		}
		if !ok {
			text, originalMatches, ok = candidate, first, true
		}
	}
	return text, originalMatches, ok
}

type pair [2]*regexp2.Regexp

func (p pair) tell(text string) (firstMatches, differ bool) {
	var matches [2]bool
	for i, pattern := range p {
		if pattern == nil {
			return false, false
		}
		var err error
		if matches[i], err = pattern.MatchString(text); err != nil { // out of time, which shows nothing
			return false, false
		}
	}
	return matches[0], matches[0] != matches[1]
}

// candidates returns texts modelled on the patterns, shortest first and the same on every call.
func candidates(roots ...*node) []string {
	s := sampler{random: rand.New(rand.NewPCG(1, 1))}
	var all []string
	for range witnessSamples {
		for _, root := range roots {
			s.out, s.steps, s.captured = nil, 0, map[int][]rune{}
			s.write(root)
			text, extra := string(s.out), string(s.pick(alphabet))
			all = append(all, text, extra+text, text+extra)
		}
	}
	// Among texts of one length, letters and digits come before blanks.
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(b, a)) })
	return slices.Compact(all)
}

type sampler struct {
	random   *rand.Rand
	out      []rune
	steps    int
	captured map[int][]rune
}

func (s *sampler) pick(chars string) rune { return rune(chars[s.random.IntN(len(chars))]) }

func (s *sampler) spent() bool { return len(s.out) >= maxWitnessSize || s.steps > 10*maxWitnessSize }

var shorthandSamples = map[rune]string{'d': "09", 'D': "a -", 's': " \t", 'S': "a0-", 'w': "aA0_", 'W': " -!", 'h': "0aF", 'H': "z -"}

func (s *sampler) write(n *node) {
	if s.steps++; s.spent() {
		return
	}
	switch n.kind {
	case literal:
		s.out = append(s.out, n.char)
	case interval:
		s.out = append(s.out, []rune{n.char, n.last}[s.random.IntN(2)])
	case shorthand:
		s.out = append(s.out, s.pick(shorthandSamples[n.char]))
	case dot:
		s.out = append(s.out, s.pick(alphabet))
	case class:
		if n.negated {
			s.out = append(s.out, s.pick(alphabet))
		} else {
			s.write(n.children[s.random.IntN(len(n.children))])
		}
	case reference:
		s.out = append(s.out, s.captured[n.number]...)
	case branch:
		for _, child := range n.children {
			s.write(child)
		}
	case group:
		s.writeGroup(n)
	case repetition:
		count := []int{n.min, n.min + 1, max(n.max, n.min+2)}[s.random.IntN(3)]
		if n.max != unbounded {
			count = min(count, n.max)
		}
		for ; count > 0 && !s.spent(); count-- {
			s.write(n.children[0])
		}
	case anchor, boundary: // they match no text
	}
}

func (s *sampler) writeGroup(n *node) {
	if _, looks := oppositeLookaround[n.opener]; looks && s.random.IntN(2) == 0 {
		return
	}
	start := len(s.out)
	s.write(n.children[s.random.IntN(len(n.children))])
	if n.opener != "?(" {
		s.captured[n.number] = slices.Clone(s.out[start:])
	}
}
