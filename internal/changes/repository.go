// Package changes tells which lines differ from a commit. It reads the repository itself, since git would obey a
// stranger's .git/config.
package changes

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
	"github.com/kballard/go-shellquote"

	"mutbox/internal/fault"
)

// open skips git.PlainOpen, which refuses the extensions that sparse and partial clones name.
func open(top string) *git.Repository {
	own := cmp.Or(pointedTo(top, ".git", "gitdir:"), filepath.Join(top, ".git"))
	files := dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(cmp.Or(pointedTo(own, "commondir", ""), own)))
	return &git.Repository{Storer: filesystem.NewStorageWithOptions(files, cache.NewObjectLRUDefault(), filesystem.Options{AlternatesFS: osfs.New("/")})}
}

// branchName matches a ref that is plainly a branch, with any steps back from it.
var branchName = regexp.MustCompile(`^(?:origin/)?([^~^@]+)`)

// unreadable matches ranges, and the forms that go-git takes for the bare name before them.
var unreadable = regexp.MustCompile(`@\{|\.\.|:`)

// mergeBase returns the commit at which HEAD left ref.
func mergeBase(repository *git.Repository, ref string) (*object.Commit, error) {
	if unreadable.MatchString(ref) {
		return nil, fault.Refuse("--diff takes one branch, tag or commit, and cannot read %q", ref).
			WithHint("name only the base, as in --diff origin/main; git rev-parse gives the commit of any other form")
	}
	commitOf := func(name string) (*object.Commit, error) {
		hash, err := repository.ResolveRevision(plumbing.Revision(name))
		if err != nil {
			return nil, err
		}
		return repository.CommitObject(*hash)
	}
	head, err := commitOf("HEAD")
	if err != nil {
		return nil, fault.Refuse("--diff cannot read the repository's HEAD: %w", err).WithHint("it needs a commit, SHA-1 objects and refs in files")
	}
	shallow, _ := repository.Storer.Shallow() // without the list, the history is whole
	other, err := commitOf(ref)
	switch {
	case errors.Is(err, plumbing.ErrObjectNotFound) && len(shallow) > 0:
	case err != nil:
		_, remoteErr := commitOf("origin/" + ref)
		return nil, fault.Refuse("--diff: the repository has no commit %q", ref).WithHint("%s", howToGet(ref, remoteErr == nil, len(shallow) > 0))
	default:
		if base := newestCommon(repository, head, other); base != nil {
			return base, nil
		}
	}
	if len(shallow) > 0 {
		return nil, fault.Refuse("--diff: this clone is too shallow to show where HEAD left %s", ref).
			WithHint("run git fetch --unshallow; on GitHub Actions, give actions/checkout fetch-depth: 0")
	}
	return nil, fault.Refuse("--diff: HEAD and %s have no commit in common", ref).WithHint("name the branch that this one started from")
}

func howToGet(ref string, originHasIt, shallow bool) string {
	match := branchName.FindStringSubmatch(ref)
	switch {
	case originHasIt:
		return "use --diff " + shellquote.Join("origin/"+ref)
	case match == nil || match[1] == "HEAD":
		return "git log shows the commits that there are"
	}
	fetch := []string{"git", "fetch", "origin", match[1] + ":refs/remotes/origin/" + match[1]}
	if shallow {
		fetch = slices.Insert(fetch, 2, "--unshallow")
	}
	return "run " + shellquote.Join(fetch...) + ", and use --diff " + shellquote.Join("origin/"+match[1])
}

// newestCommon walks both histories back at once. go-git's own search reads all of one, and fails in a shallow clone.
func newestCommon(repository *git.Repository, one, other *object.Commit) *object.Commit {
	const ofOne, ofOther, behindCommon = 1, 2, 4
	marks := map[plumbing.Hash]int{one.Hash: ofOne}
	marks[other.Hash] |= ofOther
	isBehind := func(c *object.Commit) bool { return marks[c.Hash]&behindCommon != 0 }
	isOpen := func(c *object.Commit) bool { return !isBehind(c) }
	var common []*object.Commit
	for queue := []*object.Commit{one, other}; slices.ContainsFunc(queue, isOpen); {
		slices.SortStableFunc(queue, func(a, b *object.Commit) int { return b.Committer.When.Compare(a.Committer.When) })
		next, mark := queue[0], marks[queue[0].Hash]
		if queue = queue[1:]; mark == ofOne|ofOther {
			common, mark = append(common, next), mark|behindCommon
		}
		for _, hash := range next.ParentHashes {
			if parent, err := repository.CommitObject(hash); err == nil && marks[hash]|mark != marks[hash] {
				marks[hash] |= mark
				queue = append(queue, parent)
			}
		}
	}
	if at := slices.IndexFunc(common, isOpen); at >= 0 {
		return common[at]
	}
	return nil
}
