package changes

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// maxDescribed is how many commits back a tag is looked for.
const maxDescribed = 1000

// A nearTag is a tag of HEAD or of one of its ancestors.
type nearTag struct {
	name      string
	annotated bool
	// distance counts the commits that HEAD has and the tag lacks, as git describe does.
	distance int
}

// nearTags returns the tags up to the nearest that is annotated and looks like a version, the nearest first.
func (r *repository) nearTags(head *commit) (near []nearTag) {
	tagged, recent := r.tagsByCommit(), r.recentCommits(head)
	for _, c := range recent {
		if len(tagged[c.id]) == 0 {
			continue
		}
		distance := len(recent) - countAncestors(c, recent)
		for _, tag := range tagged[c.id] {
			tag.distance = distance
			near = append(near, tag)
		}
		if slices.ContainsFunc(near, func(tag nearTag) bool { return tag.annotated && strings.ContainsAny(tag.name, "0123456789") }) {
			break
		}
	}
	return near
}

func (r *repository) tagsByCommit() map[objectID][]nearTag {
	const folder = "refs/tags"
	names := slices.Collect(maps.Keys(r.packed))
	_ = fs.WalkDir(os.DirFS(r.common), folder, func(name string, _ fs.DirEntry, _ error) error {
		names = append(names, name) // A folder names no object.
		return nil
	})
	slices.Sort(names)
	tagged := map[objectID][]nearTag{}
	for _, name := range slices.Compact(names) {
		if short, isTag := strings.CutPrefix(name, folder+"/"); isTag {
			_, id := r.follow(name)
			if c, err := r.commit(id); err == nil {
				tagged[c.id] = append(tagged[c.id], nearTag{name: short, annotated: c.id != id})
			}
		}
	}
	return tagged
}

// recentCommits returns HEAD and its ancestors, the newest first.
func (r *repository) recentCommits(head *commit) (recent []*commit) {
	queue, seen := []*commit{head}, map[objectID]bool{head.id: true}
	for len(queue) > 0 && len(recent) < maxDescribed {
		c := queue[0]
		queue, recent = queue[1:], append(recent, c)
		for _, id := range c.parents {
			if parent, err := r.commit(id); err == nil && !seen[id] {
				queue, seen[id] = append(queue, parent), true
			}
		}
		slices.SortStableFunc(queue, func(a, b *commit) int { return int(b.time - a.time) })
	}
	return recent
}

// countAncestors counts a commit and its ancestors among some commits.
func countAncestors(from *commit, among []*commit) (count int) {
	left := map[objectID]*commit{}
	for _, c := range among {
		left[c.id] = c
	}
	for queue := []objectID{from.id}; len(queue) > 0; queue = queue[1:] {
		if c := left[queue[0]]; c != nil {
			delete(left, c.id)
			queue, count = append(queue, c.parents...), count+1
		}
	}
	return count
}
