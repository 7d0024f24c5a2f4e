package changes

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// symbolic opens the value of a ref that names another ref.
const symbolic = "ref:"

// A refStore gives each ref's value: a hash, or symbolic and a name.
type refStore struct {
	gitFolder
	// packed has the refs of packed-refs, or of the reftable. A file of the same name overrides one.
	packed map[string]string
}

func (g gitFolder) refs() (refStore, error) {
	s := refStore{g, map[string]string{}}
	if s.usesReftable() {
		var err error
		s.packed, err = g.reftableRefs()
		return s, err
	}
	text, _ := readRegular(filepath.Join(g.common, "packed-refs")) // A new repository has none.
	for _, line := range linesOf(string(text)) {
		if hash, name, ok := strings.Cut(line, " "); ok && hash != "#" {
			s.packed[name] = hash
		}
	}
	return s, nil
}

func (s refStore) usesReftable() bool {
	return strings.HasPrefix(s.config.Section("extensions").Option("refstorage"), "reftable")
}

var (
	// invalidRef matches what git-check-ref-format(1) forbids. So no name can leave the repository.
	invalidRef = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|(^|/)(\.|/|$)|\.$|\.lock(/|$)`)
	// ofOneWorktree matches the refs that each linked working tree has for itself.
	ofOneWorktree = regexp.MustCompile(`^([A-Z_-]+$|refs/(bisect|worktree|rewritten)/)`)
)

// file returns where a ref, or with "logs" its log, would lie.
func (s refStore) file(kind, name string) string {
	if ofOneWorktree.MatchString(name) {
		return filepath.Join(s.own, kind, name)
	}
	return filepath.Join(s.common, kind, strings.TrimPrefix(name, "main-worktree/"))
}

func (s refStore) value(name string) string {
	if invalidRef.MatchString(name) {
		return ""
	}
	// Beside a reftable, the file HEAD is only a placeholder.
	if value := s.packed[name]; value != "" && s.usesReftable() {
		return value
	}
	text, _ := readRegular(s.file("", name)) // It may be packed.
	return cmp.Or(strings.TrimSpace(string(text)), s.packed[name])
}

// follow returns the ref at the end of any symbolic ones, and its object. That is "" if there is no such ref.
func (s refStore) follow(name string) (last string, id objectID) {
	const maxLinks = 5
	for range maxLinks {
		value := s.value(name)
		target, isLink := strings.CutPrefix(value, symbolic)
		if !isLink {
			// FETCH_HEAD has more after its first hash.
			hash, _, _ := strings.Cut(value, "\t")
			hash, _, _ = strings.Cut(hash, "\n")
			return name, s.wholeHash(hash)
		}
		name = strings.TrimSpace(target)
	}
	return name, ""
}

// expand returns the full name of the ref that a short name means to git, or "".
func (s refStore) expand(short string) string {
	for _, name := range []string{short, "refs/" + short, "refs/tags/" + short, "refs/heads/" + short, "refs/remotes/" + short, "refs/remotes/" + short + "/HEAD"} {
		if _, id := s.follow(name); id != "" {
			return name
		}
	}
	return ""
}

// replacements maps each object that git replace has covered to the one that stands in for it.
func (s refStore) replacements() map[objectID]objectID {
	const folder = "refs/replace"
	loose, _ := fs.Glob(os.DirFS(s.common), folder+"/*") // The pattern is valid.
	found := map[objectID]objectID{}
	for _, name := range slices.AppendSeq(loose, maps.Keys(s.packed)) {
		if hash, ok := strings.CutPrefix(name, folder+"/"); ok {
			_, found[objectID(hash)] = s.follow(name)
		}
	}
	return found
}

// log returns the lines of a ref's log, the newest first.
func (s refStore) log(name string) []string {
	text, _ := readRegular(s.file("logs", name)) // A ref need not have a log.
	lines := linesOf(string(text))
	slices.Reverse(lines)
	return lines
}

// upstream returns the ref that stands here for the one that a branch tracks, or "".
func (s refStore) upstream(branch string) string {
	settings := s.config.Section("branch").Subsection(branch)
	remote, merged := settings.Option("remote"), settings.OptionAll("merge")
	if len(merged) == 0 {
		return ""
	}
	if remote == "." {
		return s.expand(merged[0])
	}
	for _, refspec := range s.config.Section("remote").Subsection(remote).OptionAll("fetch") {
		there, here, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		before, after, isGlob := strings.Cut(there, "*")
		rest, starts := strings.CutPrefix(merged[0], before)
		if middle, ends := strings.CutSuffix(rest, after); starts && ends && (isGlob || middle == "") {
			return strings.Replace(here, "*", middle, 1)
		}
	}
	return ""
}
