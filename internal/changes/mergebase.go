package changes

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/fault"
)

const unshallowHint = "run git fetch --unshallow; on GitHub Actions, give actions/checkout fetch-depth: 0"

// mergeBase returns the commit at which HEAD left ref.
func (r *repository) mergeBase(ref string) (*commit, error) {
	head, err := r.resolve("HEAD")
	if errors.Is(err, errUnknownName) {
		return nil, fault.Refuse("--diff: HEAD has no commit").WithHint("commit first, or drop --diff")
	} else if err != nil {
		return nil, unreadable(err)
	}
	other, err := r.resolve(ref)
	if err != nil {
		return nil, r.whyNoCommit(ref, err)
	}
	switch base, err := r.newestCommon(head, other); {
	case err != nil:
		return nil, unreadable(err)
	case base != nil:
		return base, nil
	case len(r.shallow) > 0:
		return nil, tooShallow(ref)
	}
	return nil, fault.Refuse("--diff: HEAD and %s have no commit in common", ref).WithHint("name the branch that this one started from")
}

func unreadable(err error) error {
	return fault.Refuse("--diff cannot read the repository: %w", err).
		WithHint("git fsck shows any damage; in a partial clone, run git fetch --refetch --no-filter")
}

func tooShallow(ref string) error {
	return fault.Refuse("--diff: this clone is too shallow to show where HEAD left %s", ref).WithHint(unshallowHint)
}

func (r *repository) whyNoCommit(ref string, err error) error {
	refusal := fault.Refuse("--diff: the repository has no commit %q: %w", ref, err)
	switch isCut := errors.Is(err, errNoParent) || errors.Is(err, errMissing); {
	case errors.Is(err, errUnknownForm):
		return fault.Refuse("--diff takes one branch, tag or commit, and cannot read %q", ref).
			WithHint("name only the base, as in --diff origin/main; git rev-parse gives the commit of any other form")
	case isCut && len(r.shallow) > 0:
		return tooShallow(ref)
	case errors.Is(err, errUnknownName):
		return refusal.WithHint("%s", r.howToGet(ref))
	case errors.Is(err, errAmbiguous):
		return refusal.WithHint("give more of the hash")
	case errors.Is(err, errNoUpstream):
		return refusal.WithHint("name the base, as in --diff origin/main")
	case isCut, errors.Is(err, errShortLog), errors.Is(err, errNoCommit):
		return refusal.WithHint("git log shows the commits that there are")
	}
	return unreadable(err)
}

// branchName finds the branch in a revision, without its remote and any steps back.
var branchName = regexp.MustCompile(`^(?:origin/)?(.*?)(?:[~^]|@\{|$)`)

func (r *repository) howToGet(ref string) string {
	if _, err := r.resolve("origin/" + ref); err == nil {
		return "use --diff " + shellquote.Join("origin/"+ref)
	}
	match := branchName.FindStringSubmatch(ref)
	if match == nil || invalidRef.MatchString(match[1]) {
		return "git branch --all and git tag show the names that there are"
	}
	fetch := []string{"git", "fetch", "origin", match[1] + ":refs/remotes/origin/" + match[1]}
	if len(r.shallow) > 0 {
		fetch = slices.Insert(fetch, 2, "--unshallow")
	}
	return "run " + shellquote.Join(fetch...) + ", and use --diff " + shellquote.Join("origin/"+match[1])
}

// newestCommon returns the newest of the common ancestors that lead to no other, or nil.
func (r *repository) newestCommon(one, other *commit) (*commit, error) {
	common, err := r.commonAncestors(one, other)
	if err != nil || len(common) == 0 {
		return nil, err
	}
	// With equal or wrong clocks, the walk can end before it learns that one of them is behind another.
	for _, candidate := range common {
		isBehind := func(c *commit) bool {
			if c == candidate {
				return false
			}
			theirs, _ := r.commonAncestors(candidate, c) // What cannot be read is behind them both.
			return slices.ContainsFunc(theirs, func(c *commit) bool { return c.id == candidate.id })
		}
		if !slices.ContainsFunc(common, isBehind) {
			return candidate, nil
		}
	}
	return common[0], nil
}

// commonAncestors walks both histories back at once, the newest commit first, until all that is left lies behind a common one.
func (r *repository) commonAncestors(one, other *commit) (common []*commit, err error) {
	const ofOne, ofOther, behindCommon = 1, 2, 4
	marks := map[objectID]int{one.id: ofOne}
	marks[other.id] |= ofOther
	isBehind := func(c *commit) bool { return marks[c.id]&behindCommon != 0 }
	isOpen := func(c *commit) bool { return !isBehind(c) }
	newestFirst := func(a, b *commit) int { return cmp.Compare(b.time, a.time) }
	for queue := []*commit{one, other}; slices.ContainsFunc(queue, isOpen); {
		slices.SortStableFunc(queue, newestFirst)
		next, mark := queue[0], marks[queue[0].id]
		if queue = queue[1:]; mark == ofOne|ofOther {
			if mark |= behindCommon; !slices.ContainsFunc(common, func(c *commit) bool { return c.id == next.id }) {
				common = append(common, next)
			}
		}
		for _, id := range next.parents {
			parent, err := r.commit(id)
			if err != nil {
				return nil, err
			}
			if marks[parent.id]|mark != marks[parent.id] {
				marks[parent.id] |= mark
				queue = append(queue, parent)
			}
		}
	}
	slices.SortStableFunc(common, newestFirst)
	return slices.DeleteFunc(common, isBehind), nil
}
