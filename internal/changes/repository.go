// Package changes tells which files git tracks, and which lines differ from a commit. It reads the repository itself,
// since git would obey a stranger's .git/config. Since and CheckoutOf are the ways in, and most files read one of git's formats.
package changes

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// maxTreeEntries and maxPathLength bound a commit's files, since a few small trees can hold each other many times over.
const maxTreeEntries, maxPathLength = 10_000_000, 4096

// A repository gives the commits and files of one working tree's history.
type repository struct {
	refStore
	objects  *objectStore
	replaced map[objectID]objectID
	// shallow has the commits at which a shallow clone ends.
	shallow map[objectID]bool
	commits map[objectID]*commit
}

// A commit has what the search for a merge base needs. time is in seconds.
type commit struct {
	id, tree objectID
	parents  []objectID
	time     int64
}

func openRepository(top string) (*repository, error) {
	g := folderOf(top)
	refs, err := g.refs()
	if err != nil {
		return nil, err
	}
	r := &repository{refs, openObjects(filepath.Join(g.common, "objects"), g.hashSize()), refs.replacements(), map[objectID]bool{}, map[objectID]*commit{}}
	ends, _ := readRegular(filepath.Join(g.common, "shallow")) // Without the list, the history is whole.
	for _, hash := range linesOf(string(ends)) {
		r.shallow[objectID(hash)] = true
	}
	return r, nil
}

func (r *repository) read(id objectID) (object, error) {
	if id == "" {
		return object{}, errDamaged
	}
	return r.objects.read(cmp.Or(r.replaced[id], id))
}

// header returns the values of one key in a commit or a tag.
func (o object) header(key string) (values []string) {
	headers, _, _ := strings.Cut(string(o.content), "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			values = append(values, value)
		}
	}
	return values
}

func (o object) firstHeader(key string) string { return cmp.Or(o.header(key)...) }

var errNoCommit = errors.New("it is no commit")

// commit follows any tags to the commit that they name.
func (r *repository) commit(id objectID) (*commit, error) {
	if c := r.commits[id]; c != nil {
		return c, nil
	}
	const maxNestedTags = 100
	found, err := r.read(id)
	for tags := 0; err == nil && found.kind == "tag" && tags < maxNestedTags; tags++ {
		id = r.wholeHash(found.firstHeader("object"))
		found, err = r.read(id)
	}
	if err != nil {
		return nil, err
	} else if found.kind != "commit" {
		return nil, fmt.Errorf("object %.12s: %w", id, errNoCommit)
	}
	c := &commit{id: id, tree: r.wholeHash(found.firstHeader("tree"))}
	if words := strings.Fields(found.firstHeader("committer")); len(words) >= 2 {
		c.time, _ = strconv.ParseInt(words[len(words)-2], 10, 64) // The time only orders a search.
	}
	if !r.shallow[id] {
		for _, parent := range found.header("parent") {
			c.parents = append(c.parents, r.wholeHash(parent))
		}
	}
	r.commits[id] = c
	return c, nil
}

// A treeEntry has its mode in octal digits.
type treeEntry struct {
	mode, name string
	id         objectID
}

func (r *repository) entriesOf(tree objectID) (entries []treeEntry, err error) {
	found, err := r.read(tree)
	for in := (&cursor{rest: found.content}); len(in.rest) > 0; {
		mode, name, _ := strings.Cut(in.text(), " ")
		entries = append(entries, treeEntry{strings.TrimLeft(mode, "0"), name, objectID(hex.EncodeToString(in.take(r.hashSize())))})
		if in.overrun || found.kind != "tree" {
			return nil, fmt.Errorf("object %.12s: %w", tree, errDamaged)
		}
	}
	return entries, err
}

// eachFile calls visit for each regular file of a tree and of the trees in it.
func (r *repository) eachFile(tree objectID, visit func(name string, blob objectID)) error {
	count := 0
	var walk func(prefix string, id objectID) error
	walk = func(prefix string, id objectID) error {
		entries, err := r.entriesOf(id)
		if count += len(entries); count > maxTreeEntries || len(prefix) > maxPathLength {
			return errors.New("a commit has too many files, or too long a path")
		}
		for _, entry := range entries {
			if entry.mode == "40000" && err == nil {
				err = walk(prefix+entry.name+"/", entry.id)
			} else if strings.HasPrefix(entry.mode, "100") {
				visit(prefix+entry.name, entry.id)
			}
		}
		return err
	}
	return walk("", tree)
}
