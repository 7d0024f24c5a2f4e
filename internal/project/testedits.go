package project

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mutbox/internal/changes"
	"mutbox/internal/paths"
	"mutbox/mutators"
)

// A TestEdit is a change to one file that may change what the tests detect.
type TestEdit struct {
	File string
	// Language is that of a source file, and otherwise "".
	Language mutators.Language
	Reach    Reach
	// Tests are the names of the tests that were edited or removed, as the source spells them.
	Tests []string
	// HasTests says that the file defines some now.
	HasTests bool
	// Standalone says that the file holds tests or examples, and that no other file imports it.
	Standalone bool
}

// A Reach says which of the old tests an edit may have weakened.
type Reach int

// The reaches.
const (
	// NoTest is that of an edit which only adds tests or helpers.
	NoTest Reach = iota
	// DeselectedTests are those that a change of settings keeps from running.
	DeselectedTests
	// NamedTests are those in TestEdit.Tests.
	NamedTests
	// TestsOfFile are those that the file defines, or any if it is not Standalone.
	TestsOfFile
	AnyTest
)

// Differences returns the files that are not as they were where HEAD left a ref.
func (t *Tree) Differences(ref string) (*changes.Base, []changes.Difference, error) {
	base, err := changes.Since(t.Root, ref)
	if err != nil {
		return nil, nil, err
	}
	own := Filter(t.SourceFiles, t.isOwn)
	base.FollowRenames(own, t.read)
	return base, base.Differences(own, t.ReadInput), nil
}

// ReadInput reads a file that verdicts may rest on.
func (t *Tree) ReadInput(name string) ([]byte, error) { return readFile(t.Root, name, MaxSettingsSize) }

// TestEdits returns those of the differences that concern the tests.
func (t *Tree) TestEdits(differences []changes.Difference) (edits []TestEdit) {
	sorter := editSorter{t, sync.OnceValue(t.importers), sync.OnceValue(t.textOfTests)}
	for _, d := range differences {
		if edit, concernsTests := sorter.sort(d); concernsTests {
			edits = append(edits, edit)
		}
	}
	return edits
}

// An editSorter reads the project's tests only if an edit calls for that.
type editSorter struct {
	*Tree
	importers   func() map[string][]string
	textOfTests func() string
}

func (s editSorter) sort(d changes.Difference) (edit TestEdit, concernsTests bool) {
	edit.File = d.Name
	if l := s.layoutOf(d.Name); l != nil {
		edit.Language, _ = mutators.LanguageOf(d.Name)
		return s.sortSource(edit, d, l)
	}
	base := path.Base(d.Name)
	losesExample := func(l *layout) bool {
		return l.Tests.InDocuments && len(l.files) > 0 && l.Tests.LosesExample(string(d.Before), string(d.After))
	}
	switch {
	case documents.Match(base) && slices.ContainsFunc(s.layouts, losesExample):
		edit.Reach, edit.Standalone = TestsOfFile, true
	case s.IsSettings(d.Name) && !s.liesAmongTests(d.Name):
		edit.Reach = DeselectedTests
	case incidental.Match(base), !s.liesAmongTests(d.Name) && !isQuoted(base, s.textOfTests()):
		return edit, false
	case d.Before != nil:
		edit.Reach = AnyTest
	}
	return edit, true
}

func isQuoted(name, text string) bool {
	return slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool {
		return strings.Contains(text, quote+name+quote) || strings.Contains(text, "/"+name+quote)
	})
}

func (s editSorter) sortSource(edit TestEdit, d changes.Difference, l *layout) (_ TestEdit, concernsTests bool) {
	before, after := string(d.Before), string(d.After)
	stem := strings.TrimSuffix(path.Base(d.Name), path.Ext(d.Name))
	isImported := func() bool {
		return slices.ContainsFunc(s.importers()[stem], func(importer string) bool { return importer != d.Name })
	}
	hasTests := l.Tests.Declares(before) || d.Err != nil
	_, isCode := slices.BinarySearch(s.Code, d.Name)
	edit.HasTests = !isCode && l.Tests.Declares(after)
	var change changes.TestChange
	switch {
	case isCode || d.After == nil && !l.isOther(d.Name, ".") && !s.liesAmongTests(d.Name):
		change, edit.Standalone = l.Tests.CompareInline(before, after), true
		// The other way round, it shows whether tests were added.
		if !change.Changes() && !l.Tests.CompareInline(after, before).Changes() {
			return edit, false
		}
	case !hasTests && !l.isTestFile(d.Name) && !s.liesAmongTests(d.Name) && !isImported():
		// Such a file may be a test runner's settings.
		edit.Reach = DeselectedTests
		return edit, true
	case d.Before == nil:
		change.Intrusive = l.Tests.Intrudes(after)
	default:
		change, edit.Standalone = l.Tests.Compare(before, after), hasTests && !isImported()
	}
	switch edit.Tests = change.Tests; {
	case change.Intrusive || d.Err != nil && !isCode:
		edit.Reach = AnyTest
	case change.Shared:
		edit.Reach = TestsOfFile
	case len(change.Tests) > 0:
		edit.Reach = NamedTests
	}
	return edit, true
}

func (t *Tree) layoutOf(name string) *layout {
	language, _ := mutators.LanguageOf(name)
	if at := slices.IndexFunc(t.layouts, func(l *layout) bool { return slices.Contains(l.Languages, language) }); at >= 0 {
		return t.layouts[at]
	}
	return nil
}

// liesAmongTests reports whether a file is below a folder for tests or their data.
func (t *Tree) liesAmongTests(name string) bool {
	for dir := range paths.Upwards(path.Dir(name)) {
		base := strings.ToLower(path.Base(dir))
		if testData.Match(base) || slices.ContainsFunc(t.layouts, func(l *layout) bool {
			return len(l.files) > 0 && (slices.Contains(l.testsDirs, dir) || l.TestFolders.Match(base) || l.LikelyTestFolders.Match(base))
		}) {
			return true
		}
	}
	return false
}

// TestSources returns the source files of a language's tests below a folder.
func (t *Tree) TestSources(language mutators.Language, dir string) (names []string) {
	for _, l := range t.layouts {
		if slices.Contains(l.Languages, language) {
			names = append(names, Filter(paths.Below(l.files, dir), func(name string) bool { return l.isTestFile(name) || t.liesAmongTests(name) })...)
		}
	}
	return names
}

// eachTestSource visits the source files of the tests, and the production code that may hold some.
func (t *Tree) eachTestSource(visit func(l *layout, name, text string)) {
	for _, l := range t.layouts {
		for _, name := range l.files {
			if l.isTestFile(name) || t.liesAmongTests(name) {
				visit(l, name, t.Text(name))
			} else if l.Tests.Inline != nil {
				if text := t.Text(name); l.Tests.Inline.MatchString(text) {
					visit(l, name, text)
				}
			}
		}
	}
}

// importers returns, for each word in the imports of the tests, the files that have it there.
func (t *Tree) importers() map[string][]string {
	importers := map[string][]string{}
	t.eachTestSource(func(l *layout, name, text string) {
		for _, word := range l.Tests.Imports(text) {
			importers[word] = append(importers[word], name)
		}
	})
	return importers
}

func (t *Tree) textOfTests() string {
	var all strings.Builder
	t.eachTestSource(func(_ *layout, _, text string) { all.WriteString(text) })
	return all.String()
}

// plant lets other contents stand in for some files. A file with none is taken out.
func (t *Tree) plant(planted map[string][]byte) {
	if t.planted = planted; len(planted) == 0 {
		return
	}
	for _, list := range []*[]string{&t.Files, &t.SourceFiles} {
		*list = slices.DeleteFunc(*list, func(name string) bool { _, replaced := planted[name]; return replaced })
		for name, content := range planted {
			if content != nil {
				*list = append(*list, name)
			}
		}
		slices.Sort(*list)
	}
}
