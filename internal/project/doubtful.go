package project

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// DoubtfulFolders are the usual names, in any language, for folders of mocks, stubs, fixtures and fuzz targets.
var DoubtfulFolders = Names{"mock", "mocks", "stub", "stubs", "fakes", "fixture", "fixtures", "fuzz", "fuzzer", "fuzzers", "fuzzing", "fuzz[-_]targets"}

// withoutDoubtful drops the files and folders whose names suggest that they only serve the tests. A product may have
// the same names, so one stays if the other code imports it, the manifest exposes it, or it has tests of its own.
func (l *layout) withoutDoubtful(t *Tree, p *Package, code []string) []string {
	doubts := map[string][]string{}
	for _, name := range code {
		doubt := l.doubtAbout(name, p.Dir)
		doubts[doubt] = append(doubts[doubt], name)
	}
	sure := doubts[""]
	if len(sure) == 0 || len(sure) == len(code) {
		return code
	}
	delete(doubts, "")
	used := l.testedNames()
	addWords(used, append([]string{p.Name}, p.Exposed...))
	// What stays may import more.
	for unread := sure; len(unread) > 0; {
		for _, name := range unread {
			addWords(used, l.Import.FindAllString(t.Text(name), -1))
		}
		unread = nil
		for doubt, files := range doubts {
			stem := strings.ToLower(path.Base(doubt))
			if files[0] == doubt {
				stem = strings.TrimSuffix(stem, path.Ext(stem))
			}
			if used[stem] || slices.ContainsFunc(l.children[doubt], l.TestFiles.Match) {
				unread = append(unread, files...)
				delete(doubts, doubt)
			}
		}
	}
	for doubt := range doubts {
		l.otherPaths[doubt] = true
	}
	return Filter(code, func(name string) bool { return doubts[l.doubtAbout(name, p.Dir)] == nil })
}

// doubtAbout returns the outermost part of a file's path below top that has a doubtful name, or "".
// All that lies in a module can be imported by its users, and so is beyond doubt.
func (l *layout) doubtAbout(file, top string) (doubt string) {
	for name := file; name != top && name != "."; name = path.Dir(name) {
		base := strings.ToLower(path.Base(name))
		isDoubtful := name == file && l.DoubtfulFiles.Match(base) || name != file && l.DoubtfulFolders.Match(base)
		if isDoubtful && !l.declared[name] && !l.declared[strings.TrimSuffix(name, path.Ext(name))] {
			doubt = name
		}
		if l.isModule(path.Dir(name)) {
			doubt = ""
		}
	}
	return doubt
}

var testAffix = regexp.MustCompile(`^test[-_]|([-_.](test|spec)s?)?\.\w+$`)

// testedNames returns what the test files are named for: mock for mock.test.js or test_mock.py.
func (l *layout) testedNames() map[string]bool {
	names := map[string]bool{}
	for _, name := range Filter(l.files, l.isTestFile) {
		names[testAffix.ReplaceAllString(strings.ToLower(path.Base(name)), "")] = true
	}
	return names
}

var pathWord = regexp.MustCompile(`[\w.-]+`)

// addWords notes each name in some paths or imports: whole, without its extension, and cut at its dots.
func addWords(words map[string]bool, texts []string) {
	for _, word := range pathWord.FindAllString(strings.ToLower(strings.Join(texts, " ")), -1) {
		words[word], words[strings.TrimSuffix(word, path.Ext(word))] = true, true
		for part := range strings.SplitSeq(word, ".") {
			words[part] = true
		}
	}
}
