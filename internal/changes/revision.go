package changes

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The ways in which a revision can fail to name a commit.
var (
	errUnknownName = errors.New("no ref or commit has this name")
	errUnknownForm = errors.New("this form is not read")
	errAmbiguous   = errors.New("several commits have a hash that starts so")
	errNoUpstream  = errors.New("the branch has no upstream, or that was never fetched")
	errNoParent    = errors.New("the history does not go back so far")
	errShortLog    = errors.New("the ref's log does not go back so far")
)

var (
	// revisionForm splits a revision of gitrevisions(7) into its name, its marks such as @{upstream}, and its steps back.
	revisionForm = regexp.MustCompile(`^([^~^:]*?)((?:@\{[^}]*\})*)((?:\^\{(?:commit|tag|object|)\}|[~^]\d*)*)$`)
	markForm     = regexp.MustCompile(`@\{([^}]*)\}`)
	stepForm     = regexp.MustCompile(`\^\{\w*\}|[~^]\d*`)
	// shortHash also matches the output of git describe.
	shortHash    = regexp.MustCompile(`^(?:.+-g)?([0-9a-fA-F]{4,})$`)
	checkoutLine = regexp.MustCompile(`\tcheckout: moving from (\S+) to `)
)

// resolve returns the commit that git rev-parse would.
func (r *repository) resolve(revision string) (*commit, error) {
	parts := revisionForm.FindStringSubmatch(revision)
	if parts == nil || parts[1]+parts[2] == "" || strings.Contains(revision, "..") {
		return nil, errUnknownForm
	}
	name := parts[1]
	if name == "@" {
		name = "HEAD"
	}
	var err error
	for _, mark := range markForm.FindAllStringSubmatch(parts[2], -1) {
		if name, err = r.marked(name, mark[1]); err != nil {
			return nil, err
		}
	}
	c, err := r.named(name)
	for _, step := range stepForm.FindAllString(parts[3], -1) {
		if err == nil && !strings.HasSuffix(step, "}") {
			c, err = r.stepBack(c, step)
		}
	}
	return c, err
}

// named tries a whole hash, then the refs, and only then a short hash. So a tag named 2025 is that tag.
func (r *repository) named(name string) (*commit, error) {
	id := r.wholeHash(name)
	if id == "" {
		_, id = r.follow(r.expand(name))
	}
	if id != "" {
		return r.commit(id)
	}
	var found []*commit
	if match := shortHash.FindStringSubmatch(name); match != nil {
		for _, id := range r.objects.startingWith(strings.ToLower(match[1])) {
			if c, err := r.commit(r.wholeHash(string(id))); err == nil {
				found = append(found, c)
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, errUnknownName
	case 1:
		return found[0], nil
	}
	return nil, errAmbiguous
}

// marked returns the name or hash that NAME@{MARK} stands for. With no name, a mark is about the current branch.
func (r *repository) marked(name, mark string) (string, error) {
	current, _ := r.follow("HEAD")
	// git takes a large number for a time.
	const firstTime = 100_000_000
	switch count, err := strconv.Atoi(mark); {
	case slices.Contains([]string{"u", "upstream"}, strings.ToLower(mark)):
		if name == "" || name == "HEAD" {
			name = strings.TrimPrefix(current, "refs/heads/")
		}
		if upstream := r.expand(r.upstream(name)); upstream != "" {
			return upstream, nil
		}
		return "", errNoUpstream
	case err != nil || count >= firstTime || r.usesReftable() || count < 0 && name != "":
		return "", errUnknownForm
	case count < 0:
		return r.earlierCheckout(-count)
	default:
		return r.earlierValue(r.expand(cmp.Or(name, current)), count)
	}
}

func (r *repository) earlierCheckout(count int) (string, error) {
	for _, line := range r.log("HEAD") {
		if match := checkoutLine.FindStringSubmatch(line); match != nil {
			if count--; count == 0 {
				return match[1], nil
			}
		}
	}
	return "", errShortLog
}

// earlierValue returns the hash that a ref had some moves ago.
func (r *repository) earlierValue(ref string, moves int) (string, error) {
	if ref == "" {
		return "", errUnknownName
	} else if moves == 0 {
		return ref, nil
	}
	lines := r.log(ref)
	if target, _ := r.follow(ref); len(lines) == 0 {
		lines = r.log(target)
	}
	// A line opens with the hash from before its move, which is all zeros for a new ref.
	if moves <= len(lines) {
		if old, _, _ := strings.Cut(lines[moves-1], " "); strings.Trim(old, "0") != "" {
			return old, nil
		}
	}
	return "", errShortLog
}

// stepBack takes ~N, the Nth ancestor by first parents, or ^N, the Nth parent.
func (r *repository) stepBack(c *commit, step string) (*commit, error) {
	n, err := strconv.Atoi(cmp.Or(step[1:], "1"))
	if err != nil {
		return nil, errNoParent
	}
	generations, parent := n, 1
	if step[0] == '^' {
		generations, parent = min(n, 1), n
	}
	// Replaced commits can form a loop, in which no commit is new.
	for taken := 0; taken < generations && err == nil; taken++ {
		if parent > len(c.parents) || taken > len(r.commits) {
			return nil, errNoParent
		}
		c, err = r.commit(c.parents[parent-1])
	}
	return c, err
}
