package mutators

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

var corpus = flag.String("corpus", "", "measure how much of the code in this `folder` can be read")

// flow is counted apart, since its types are no part of JavaScript.
const flow = "javascript with Flow"

// A tally counts the code of one language.
type tally struct{ files, skipped, lines, lostLines, functions, lost int }

var (
	// notCode holds samples, of which some are broken on purpose, templates, and built copies of the sources.
	notCode = regexp.MustCompile(`/(testdata|fixtures|views/templates)/|/package/(dist|build|bundles|lib/(module|commonjs|cjs|esm|esnext))/|\.d\.[cm]?ts$`)
	// functionLike overcounts the functions in code that could not be read.
	functionLike = regexp.MustCompile(`(?m)\b(def|fn|func|function)\b|=>|^\s*(\w+ )*[\w$]+\(.*\{$`)
)

func (c *tally) add(more tally) {
	c.files, c.lines, c.functions = c.files+more.files, c.lines+more.lines, c.functions+more.functions
	c.skipped, c.lostLines, c.lost = c.skipped+more.skipped, c.lostLines+more.lostLines, c.lost+more.lost
}

// measure counts one file, and logs what is lost of it.
func measure(t *testing.T, s *Source) tally {
	var gaps []Gap
	var functions []Function
	read, err := s.read(Build{})
	if err == nil {
		if isGenerated(read.Tree) {
			return tally{}
		}
		functions = functionsIn(read)
	}
	if err != nil || len(read.Holes) > 0 || read.Tree.Masked != "" {
		_, err = Mutate(s, Options{NoPragmas: true, Gap: func(g Gap) { gaps = append(gaps, g) }})
	}
	c := tally{files: 1, lines: len(s.lineStarts)}
	if errors.Is(err, ErrGenerated) {
		return tally{}
	} else if err != nil {
		c.skipped++
		gaps = []Gap{{End: len(s.Text), FirstLine: 1, LastLine: len(s.lineStarts), Reason: "the whole file " + err.Error()}}
	}
	for _, f := range functions {
		if !slices.ContainsFunc(gaps, func(g Gap) bool { return g.Start <= f.Start && f.Start < g.End }) {
			c.functions++
		}
	}
	for _, g := range gaps {
		lost := max(1, len(functionLike.FindAllString(s.Text[g.Start:g.End], -1)))
		c.add(tally{functions: lost, lost: lost, lostLines: g.LastLine - g.FirstLine + 1})
		t.Logf("%s:%d-%d: %s", s.Path, g.FirstLine, g.LastLine, g.Reason)
	}
	return c
}

func TestRealCodeIsRead(t *testing.T) {
	if *corpus == "" {
		t.Skip("`scripts/task syntax` runs this")
	}
	var (
		group errgroup.Group
		lock  sync.Mutex
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	tallies := map[string]tally{}
	err := filepath.WalkDir(*corpus, func(path string, entry fs.DirEntry, err error) error {
		if _, known := LanguageOf(path); err != nil || !known || !entry.Type().IsRegular() || notCode.MatchString(path) {
			return err
		}
		s, err := Decode(path, must(os.ReadFile(path)))
		if err != nil || len(s.Text) > MaxFileSize {
			t.Logf("%s is too large, or not text", path)
			return nil //nolint:nilerr // neither is a matter of syntax
		}
		name := string(s.Language)
		if s.Language == JavaScript && strings.Contains(s.Text, "@flow") {
			name = flow
		}
		group.Go(func() error {
			c := measure(t, s)
			lock.Lock()
			defer lock.Unlock()
			c.add(tallies[name])
			tallies[name] = c
			return nil
		})
		return nil
	})
	if err := errors.Join(err, group.Wait()); err != nil || len(tallies) < len(grammars) {
		t.Fatalf("got %d languages and %v", len(tallies), err)
	}
	fmt.Println("| Language | Files | Skipped | Lines | Lost | Functions | Lost |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		c := tallies[name]
		fmt.Printf("| %s | %d | %d | %d | %d | %d | %d |\n", name, c.files, c.skipped, c.lines, c.lostLines, c.functions, c.lost)
		if c.skipped > 0 || c.lost*1000 >= max(c.functions, 1) && name != flow {
			t.Errorf("%s: no file may be skipped, and under 1 function in 1,000 lost", name)
		}
	}
}
