package around

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
)

// maxScannedBytes bounds a file that is searched for paths. A larger one is data.
const maxScannedBytes = 1 << 20

var (
	// mention matches a relative path in quotes, or as the value of a setting. It may follow a variable, as in "<rootDir>/../a".
	mention = regexp.MustCompile("(?m)(?:[\"'`>})]/?|=[ \t]*|^[ \t]*(?:[\\w-]+:|-[a-z]?|-?include)[ \t]+)(\\.\\.?/[\\w@+./-]+)")
	// prose links to other files, and no test follows such a link.
	prose = []string{".md", ".mdx", ".rst", ".adoc", ".html"}
)

// scan takes the repository's files that the queued ones mention or link to. That finds an extended config, an included
// file or shared test data, in any language.
func (s *Search) scan() {
	for len(s.unscanned) > 0 {
		file := s.unscanned[0]
		s.unscanned = s.unscanned[1:]
		switch info, err := os.Lstat(file); {
		case err != nil:
		case info.Mode().Type() == os.ModeSymlink:
			s.followLink(file)
		case info.Mode().IsRegular() && info.Size() <= maxScannedBytes && !slices.Contains(prose, filepath.Ext(file)):
			s.scanText(file)
		}
	}
}

func (s *Search) followLink(link string) {
	named, real, isOutside := s.locate("/", link)
	if !isOutside {
		return
	}
	if s.Tracked("/", named); !s.isTaken(real) && paths.Within(link, s.Root) && paths.Within(real, s.repository.Top) {
		s.notice("%s links out of the project, and its target is not copied; if the tests need it, add it with --mount", s.relative(link))
	}
}

func (s *Search) scanText(file string) {
	folder, name := filepath.Split(file)
	text, bases, lead := s.Text(folder, name), []string{folder}, "./"
	if paths.Within(file, s.Root) {
		// A test opens a file from the folder that it starts in.
		bases, lead = append(bases, s.Root), "../"
	}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, lead) {
			continue
		}
		for _, match := range mention.FindAllStringSubmatch(line, -1) {
			s.takeMentioned(match[1], bases)
		}
	}
}

// takeMentioned tries each base until the path leads to something. An import may leave out or change the extension.
func (s *Search) takeMentioned(name string, bases []string) {
	for _, base := range bases {
		target := filepath.Join(base, name)
		if !paths.Within(target, s.repository.Top) {
			continue
		}
		folder, last := filepath.Split(target)
		names := []string{last}
		if !paths.Exists(target) {
			names = matching(folder, last+".*", strings.TrimSuffix(last, filepath.Ext(last))+".*")
		}
		for _, found := range names {
			s.Tracked(folder, found)
		}
		if len(names) > 0 {
			return
		}
	}
}
