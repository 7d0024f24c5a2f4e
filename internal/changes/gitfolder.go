package changes

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// maxGitFileSize bounds a file of the repository that is read whole, such as the index.
const maxGitFileSize = 1 << 30

// A gitFolder is where git keeps the data of one working tree.
type gitFolder struct {
	// own holds HEAD and the index. common holds what linked working trees share, and is otherwise the same.
	own, common string
	config      *gitconfig.Config
	// newHash starts the hash that names objects.
	newHash func() hash.Hash
}

func folderOf(top string) gitFolder {
	own := cmp.Or(pointedTo(top, ".git", "gitdir:"), filepath.Join(top, ".git"))
	common := cmp.Or(pointedTo(own, "commondir", ""), own)
	g := gitFolder{own, common, readConfig(filepath.Join(common, "config")), sha1.New}
	if g.config.Section("extensions").Option("objectformat") == "sha256" {
		g.newHash = sha256.New
	}
	return g
}

func readConfig(name string) *gitconfig.Config {
	config := gitconfig.New()
	text, _ := readRegular(name) // Without it, the defaults hold.
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	_ = gitconfig.NewDecoder(bytes.NewReader(text)).Decode(config) // What comes before a fault is kept.
	return config
}

// Locate returns the top of the working tree around a folder, and the folder's slash path in it. Without one both are "".
func Locate(folder string) (top, inside string) {
	for top = folder; ; top = filepath.Dir(top) {
		if IsTop(top) {
			inside, _ = filepath.Rel(top, folder) // one lies in the other
			return top, filepath.ToSlash(inside)
		}
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
}

// pointedTo follows a small file that holds a path, as those of a linked working tree or a submodule do.
func pointedTo(folder, name, prefix string) string {
	name = filepath.Join(folder, name)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	text, _ := os.ReadFile(name) // What cannot be read points nowhere.
	if target, ok := strings.CutPrefix(string(text), prefix); ok {
		return from(folder, strings.TrimSpace(target))
	}
	return ""
}

// from makes absolute a path that may start from a folder.
func from(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	// A leading ".." starts from where the folder really is.
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		folder = real
	}
	return filepath.Join(folder, name)
}

// hashSize is the length of an object's name, in bytes.
func (g gitFolder) hashSize() int { return g.newHash().Size() }

// blobID returns the name that a file's content has as an object.
func (g gitFolder) blobID(content []byte) objectID {
	sum := g.newHash()
	_, _ = fmt.Fprintf(sum, "blob %d\x00%s", len(content), content) // A hash takes any write.
	return objectID(hex.EncodeToString(sum.Sum(nil)))
}

// wholeHash returns the object that a text spells out in full, or "".
func (g gitFolder) wholeHash(text string) objectID {
	if raw, err := hex.DecodeString(text); err != nil || len(raw) != g.hashSize() {
		return ""
	}
	return objectID(strings.ToLower(text))
}

var errDamaged = errors.New("it is damaged, or of an unknown version")

// openRegular opens no FIFO or device, which a stranger's repository could hold.
func openRegular(name string) (*os.File, error) {
	if info, err := os.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	return os.Open(name)
}

func readRegular(name string) ([]byte, error) {
	file, err := openRegular(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > maxGitFileSize {
		return nil, errors.New("it is too large")
	}
	return io.ReadAll(io.LimitReader(file, maxGitFileSize))
}
