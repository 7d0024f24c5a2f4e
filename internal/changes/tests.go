package changes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A TestSyntax tells the parts of one language's test files apart by their first lines, without the indentation.
// A part that it does not know counts as one that can change any test of its file, so a gap here only costs time.
type TestSyntax struct {
	// Test, Group and Definition match a test, a class or block of tests, and a helper. Their first group that is not empty is the name.
	Test, Group, Definition *regexp.Regexp
	// Prefix matches a decorator or an attribute, which belongs to the part after it.
	Import, Comment, Prefix *regexp.Regexp
	// Hook matches a helper that acts on the tests beside it, though they do not name it. Intrusive matches code that
	// acts on those of other files too.
	Hook, Intrusive *regexp.Regexp
	// Inline matches the prefix of tests that stand in a file of production code.
	Inline *regexp.Regexp
	// Example matches all of an example that may run as a test. InDocuments says that prose files may hold those too.
	Example     *regexp.Regexp
	InDocuments bool
}

// A TestChange says how a file's old tests may have changed.
type TestChange struct {
	// Tests has the names of those that were edited or removed, as the source spells them.
	Tests []string
	// Shared says that something changed which any test of the file may use, and Intrusive that it may act on other files too.
	Shared, Intrusive bool
}

// Changes reports whether any old test may have changed.
func (c TestChange) Changes() bool { return c.Shared || len(c.Tests) > 0 }

// A part is a line with the deeper lines after it, its decorators and its closing line.
type part struct {
	lines []string
	// head is the first line after the decorators, and outline has all lines that are no deeper than that one.
	head, outline string
	inner         []string
}

func (p part) text() string { return strings.Join(p.lines, "\n") }

var (
	closing = regexp.MustCompile(`^([)\]{}]|end\b)`)
	word    = regexp.MustCompile(`[\w-]+`)
)

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern != nil && pattern.MatchString(text)
}

// nameIn returns the name that a line declares.
func nameIn(pattern *regexp.Regexp, line string) (name string, declares bool) {
	if !matches(pattern, line) {
		return "", false
	}
	return cmp.Or(pattern.FindStringSubmatch(line)[1:]...), true
}

// parts splits lines by their indentation.
func (s TestSyntax) parts(lines []string) (all []part) {
	level := -1
	for _, line := range lines {
		line = strings.TrimRight(line, " \t")
		bare := strings.TrimLeft(line, " \t")
		depth := len(line) - len(bare)
		isInner := level >= 0 && depth > level
		if bare == "" || !isInner && matches(s.Comment, bare) {
			continue
		}
		if level < 0 || !isInner && all[len(all)-1].head != "" && !closing.MatchString(bare) {
			all, level = append(all, part{}), depth
		}
		p := &all[len(all)-1]
		if p.lines = append(p.lines, line); isInner && p.head != "" {
			p.inner = append(p.inner, line)
			continue
		}
		if p.outline += line + "\n"; !isInner && p.head == "" && !matches(s.Prefix, bare) && !closing.MatchString(bare) {
			p.head = bare
		}
	}
	return all
}

func (s TestSyntax) partsOf(text string) []part {
	return s.parts(linesOf(strings.TrimPrefix(text, "\ufeff")))
}

// Declares reports whether a file has any test.
func (s TestSyntax) Declares(text string) bool { return s.anyTest(s.partsOf(text)) }

func (s TestSyntax) anyTest(parts []part) bool {
	return slices.ContainsFunc(parts, func(p part) bool {
		return matches(s.Test, p.head) || matches(s.Group, p.head) && s.anyTest(s.parts(p.inner))
	})
}

// Intrudes reports whether a new file may act on the tests of others. One that has no tests may be there for its hooks.
func (s TestSyntax) Intrudes(text string) bool {
	parts := s.partsOf(text)
	return matches(s.Intrusive, text) || !s.anyTest(parts) && slices.ContainsFunc(parts, func(p part) bool { return matches(s.Hook, p.outline) })
}

// Imports returns the words in a file's imports.
func (s TestSyntax) Imports(text string) (words []string) {
	for _, p := range s.partsOf(text) {
		if matches(s.Import, p.head) {
			words = append(words, word.FindAllString(p.text(), -1)...)
		}
	}
	return words
}

// Compare says how the tests of a file's old text may have changed. Adding tests, helpers and imports changes none.
func (s TestSyntax) Compare(before, after string) TestChange {
	return s.compare(before, s.partsOf(before), s.partsOf(after))
}

// CompareInline is Compare for the tests and the examples in a file of production code.
func (s TestSyntax) CompareInline(before, after string) TestChange {
	inline := func(text string) []part {
		return slices.DeleteFunc(s.partsOf(text), func(p part) bool { return !matches(s.Inline, p.outline) })
	}
	var change TestChange
	if old := inline(before); len(old) > 0 {
		change = s.compare(before, old, inline(after))
	}
	change.Shared = change.Shared || s.LosesExample(before, after)
	return change
}

// LosesExample reports whether an example was edited or removed.
func (s TestSyntax) LosesExample(before, after string) bool {
	if s.Example == nil {
		return false
	}
	kept := map[string]bool{}
	even := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, example := range s.Example.FindAllString(after, -1) {
		kept[even(example)] = true
	}
	return slices.ContainsFunc(s.Example.FindAllString(before, -1), func(example string) bool { return !kept[even(example)] })
}

// A comparison collects the changes between two versions of a file. oldWords has every word of the first.
type comparison struct {
	TestSyntax
	change   TestChange
	oldWords map[string]bool
}

func (s TestSyntax) compare(oldText string, before, after []part) TestChange {
	c := comparison{TestSyntax: s, oldWords: map[string]bool{}}
	for _, found := range word.FindAllString(oldText, -1) {
		c.oldWords[found] = true
	}
	c.level(before, after)
	slices.Sort(c.change.Tests)
	c.change.Tests = slices.Compact(c.change.Tests)
	return c.change
}

// level compares the parts of a file, or those of one group.
func (c *comparison) level(before, after []part) {
	imported := map[string]bool{}
	for _, p := range after {
		if matches(c.Import, p.head) {
			for _, found := range word.FindAllString(p.text(), -1) {
				imported[found] = true
			}
		}
	}
	before, after = withoutEqual(before, after), withoutEqual(after, before)
	for _, old := range before {
		same := -1
		if matches(c.Group, old.head) {
			same = slices.IndexFunc(after, func(p part) bool { return p.outline == old.outline })
		}
		switch {
		case same >= 0:
			c.level(c.parts(old.inner), c.parts(after[same].inner))
			after = slices.Delete(after, same, same+1)
		case !matches(c.Import, old.head):
			c.removed(old)
		case slices.ContainsFunc(word.FindAllString(old.text(), -1), func(name string) bool { return !imported[name] }):
			c.change.Shared = true
		}
	}
	for _, p := range after {
		c.added(p)
	}
}

// withoutEqual returns the parts that have no equal among the others. Each of those is the equal of one at most.
func withoutEqual(parts, others []part) []part {
	spare := map[string]int{}
	for _, p := range others {
		spare[p.text()]++
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
		spare[p.text()]--
		return spare[p.text()] >= 0
	})
}

func (c *comparison) removed(p part) {
	name, _ := nameIn(c.Test, p.head)
	switch {
	case matches(c.Intrusive, p.outline):
		c.change.Shared, c.change.Intrusive = true, true
	case name != "":
		c.change.Tests = append(c.change.Tests, name)
	default:
		c.change.Shared = true
	}
}

// added takes a new part for harmless if it has a new name. With an old one, it may take the place of what had that name.
func (c *comparison) added(p part) {
	test, isTest := nameIn(c.Test, p.head)
	group, isGroup := nameIn(c.Group, p.head)
	helper, isHelper := nameIn(c.Definition, p.head)
	switch {
	case matches(c.Intrusive, p.text()):
		c.change.Shared, c.change.Intrusive = true, true
	case !isTest && !isGroup && matches(c.Hook, p.outline):
		c.change.Shared = true
	case matches(c.Import, p.head):
	case isTest && c.oldWords[test]:
		c.change.Tests = append(c.change.Tests, test)
	case isTest, isGroup && !c.oldWords[group], isHelper && !c.oldWords[helper]:
	default:
		c.change.Shared = true
	}
}
