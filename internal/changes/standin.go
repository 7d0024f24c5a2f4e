package changes

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/paths"
)

// StandIn returns the files of a git folder in which a build can ask for its version, and the names of the tags in it.
// It has HEAD's hash, time and branch, the nearest tags with their distances, and the names of the tracked files that
// has knows. It has no file's content, no message and no author. It returns nil if root has no commit.
//
// A made-up commit takes HEAD's place by way of refs/replace, and a line of empty ones leads from it to the tags.
func StandIn(root string, has func(name string) bool) (files map[string][]byte, tags []string) {
	top, inside := Locate(root)
	r, err := openRepository(top)
	if top == "" || err != nil || !r.belongsTo(top) {
		return nil, nil
	}
	branch, id := r.follow("HEAD")
	head, err := r.commit(id)
	entries := r.entriesBelow(inside, has)
	if err != nil || len(entries) == 0 {
		return nil, nil
	}
	w := &standIn{r.gitFolder, map[string][]byte{"config": standInConfig(r.hashSize())}, fmt.Sprintf("mutbox <mutbox@localhost> %d +0000", head.time)}
	w.writeIndex(entries)
	tree, near := w.writeTree(entries, ""), r.nearTags(head)

	depth := 0
	for _, tag := range near {
		depth = max(depth, tag.distance)
	}
	line, parent := make([]objectID, depth+1), ""
	for distance := depth; distance >= 0; distance-- {
		line[distance] = w.write("commit", fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %[3]s\n\nstand-in\n", tree, parent, w.person))
		parent = fmt.Sprintf("parent %s\n", line[distance])
	}
	// Git takes a ref for broken unless some object has its hash. It reads only the replacement.
	w.files[objectFile(head.id)] = w.files[objectFile(line[0])]
	w.setRef("refs/replace/"+string(head.id), line[0])
	line[0] = head.id

	for _, tag := range near {
		target := line[tag.distance]
		if tag.annotated {
			target = w.write("tag", fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger %s\n\nstand-in\n", target, tag.name, w.person))
		}
		w.setRef("refs/tags/"+tag.name, target)
		tags = append(tags, tag.name)
	}
	if w.setRef("HEAD", head.id); strings.HasPrefix(branch, "refs/heads/") {
		w.setRef(branch, head.id)
		w.files["HEAD"] = []byte(symbolic + " " + branch + "\n")
	}
	return w.files, tags
}

// belongsTo reports whether this is a working tree's own git folder. A .git file could name any other of the user's.
func (g gitFolder) belongsTo(top string) bool {
	own, common, dotGit := paths.Resolve(g.own), paths.Resolve(g.common), filepath.Join(top, ".git")
	if own != common {
		return paths.Within(own, common) && paths.Resolve(pointedTo(own, "gitdir", "")) == dotGit
	}
	submodule := g.config.Section("core").Option("worktree")
	return own == dotGit || submodule != "" && from(own, submodule) == top
}

// entriesBelow returns the index's entries for a folder's files, by their paths from that folder.
func (r *repository) entriesBelow(folder string, has func(name string) bool) (entries []indexEntry) {
	all, _ := r.index() // With no index there is no stand-in.
	for _, entry := range all {
		name, isBelow := strings.CutPrefix(entry.name, folder+"/")
		if entry.name = name; (isBelow || folder == ".") && has(name) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b indexEntry) int { return strings.Compare(a.name, b.name) })
	// A file with a conflict has several.
	return slices.CompactFunc(entries, func(a, b indexEntry) bool { return a.name == b.name })
}

func standInConfig(hashSize int) []byte {
	const status = "[status]\n\tshowUntrackedFiles = no\n"
	if hashSize == 32 {
		return []byte(status + "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n")
	}
	return []byte(status)
}

// A standIn collects the files of a git folder.
type standIn struct {
	gitFolder
	files  map[string][]byte
	person string
}

func objectFile(id objectID) string { return "objects/" + string(id[:2]) + "/" + string(id[2:]) }

func (w *standIn) setRef(name string, id objectID) { w.files[name] = []byte(id + "\n") }

func (w *standIn) sum(data []byte) []byte {
	sum := w.newHash()
	sum.Write(data)
	return sum.Sum(nil)
}

// write stores a loose object.
func (w *standIn) write(kind, content string) objectID {
	raw := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
	var packed bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression) // The level is valid, and a buffer takes any write.
	_, _ = writer.Write(raw)
	_ = writer.Close()
	id := objectID(hex.EncodeToString(w.sum(raw)))
	w.files[objectFile(id)] = packed.Bytes()
	return id
}

// writeTree stores the tree of a folder, whose entries are sorted and all start with prefix.
func (w *standIn) writeTree(entries []indexEntry, prefix string) objectID {
	var tree []byte
	for len(entries) > 0 {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(entries[0].name, prefix), "/")
		mode, hash, count := entries[0].mode, entries[0].hash, 1
		if isFolder {
			for count < len(entries) && strings.HasPrefix(entries[count].name, prefix+name+"/") {
				count++
			}
			raw, _ := hex.DecodeString(string(w.writeTree(entries[:count], prefix+name+"/"))) // It was encoded a moment ago.
			mode, hash = 0o40000, string(raw)
		}
		tree, entries = fmt.Appendf(tree, "%o %s\x00%s", mode, name, hash), entries[count:]
	}
	return w.write("tree", string(tree))
}

// writeIndex marks each file as unchanged, so that no mutant makes the version a "dirty" one.
func (w *standIn) writeIndex(entries []indexEntry) {
	const version, beforeMode, afterMode, assumeUnchanged, longestLength = 2, 24, 12, 0x8000, 0xfff
	order := binary.BigEndian
	index := order.AppendUint32(order.AppendUint32([]byte("DIRC"), version), uint32(len(entries)))
	for _, e := range entries {
		entry := append(order.AppendUint32(make([]byte, beforeMode), uint32(e.mode)), make([]byte, afterMode)...)
		entry = append(order.AppendUint16(append(entry, e.hash...), uint16(assumeUnchanged|min(len(e.name), longestLength))), e.name...)
		index = append(append(index, entry...), make([]byte, 8-len(entry)%8)...)
	}
	w.files["index"] = append(index, w.sum(index)...)
}
