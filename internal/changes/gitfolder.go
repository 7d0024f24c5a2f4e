package changes

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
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
}

func folderOf(top string) gitFolder {
	own := cmp.Or(pointedTo(top, ".git", "gitdir:"), filepath.Join(top, ".git"))
	common := cmp.Or(pointedTo(own, "commondir", ""), own)
	return gitFolder{own, common, readConfig(filepath.Join(common, "config"))}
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
	return filepath.Join(folder, name)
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
