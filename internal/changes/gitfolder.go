package changes

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// maxGitFileSize bounds a file of the repository that is read whole, such as the index.
const maxGitFileSize = 1 << 30

// A gitFolder is where git keeps the data of one working tree.
type gitFolder struct {
	// own holds HEAD and the index. common holds what linked working trees share, and is otherwise the same.
	own, common string
	config      *gitconfig.Config
}

func folderOf(top string) gitFolder {
	own := cmp.Or(pointedTo(top, ".git", "gitdir:"), filepath.Join(top, ".git"))
	g := gitFolder{own: own, common: cmp.Or(pointedTo(own, "commondir", ""), own), config: gitconfig.New()}
	text, _ := readRegular(filepath.Join(g.common, "config"))        // Without it, the defaults hold.
	_ = gitconfig.NewDecoder(bytes.NewReader(text)).Decode(g.config) // What comes before a fault is kept.
	return g
}

// hashSize is the length of an object's name, in bytes.
func (g gitFolder) hashSize() int {
	if g.config.Section("extensions").Option("objectformat") == "sha256" {
		return sha256.Size
	}
	return sha1.Size
}

// readRegular opens no FIFO or device, which a stranger's repository could hold.
func readRegular(name string) ([]byte, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxGitFileSize {
		return nil, errors.New("it is too large, or no regular file")
	}
	return os.ReadFile(name)
}
