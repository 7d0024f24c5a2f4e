package changes

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A Checkout is what git knows about one folder of a working tree.
type Checkout struct {
	// Top is the top of the working tree, and Inside is the folder's slash path in it.
	Top, Inside string
	// Tracked, Folders and Submodules have slash paths from the folder. Folders are those that hold a tracked path.
	Tracked, Folders, Submodules map[string]bool
	// ExcludeFiles name the ignore patterns that hold for the whole working tree, the weakest first. They may not exist.
	ExcludeFiles []string
}

// CheckoutOf reads the index and settings of the repository around a folder. It returns nil if there is none.
func CheckoutOf(folder string) (*Checkout, error) {
	c := &Checkout{Tracked: map[string]bool{}, Folders: map[string]bool{}, Submodules: map[string]bool{}}
	if c.Top, c.Inside = Locate(folder); c.Top == "" {
		return nil, nil
	}
	g := folderOf(c.Top)
	entries, err := g.index()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, below := strings.CutPrefix(entry.name, c.Inside+"/")
		if !below && c.Inside != "." || strings.HasSuffix(entry.name, "/") {
			continue
		}
		if c.Tracked[name] = true; entry.mode == submoduleMode {
			c.Submodules[name] = true
		}
		for dir := path.Dir(name); !c.Folders[dir]; dir = path.Dir(dir) {
			c.Folders[dir] = true
		}
	}
	c.ExcludeFiles = []string{g.usersExcludeFile(c.Top), filepath.Join(g.common, "info", "exclude")}
	return c, nil
}

// Tracked returns the paths in git's index below root, relative to root and with slashes. A submodule is one path.
// The map is nil if root lies in no repository.
func Tracked(root string) (map[string]bool, error) {
	c, err := CheckoutOf(root)
	if c == nil {
		return nil, err
	}
	return c.Tracked, nil
}

// IsTop reports whether a folder is the top of a working tree. A stray file or folder named .git does not make it one.
func IsTop(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git", "HEAD"))
	return err == nil || pointedTo(folder, ".git", "gitdir:") != ""
}

// usersExcludeFile returns the value of core.excludesFile, or git's default for it.
func (g gitFolder) usersExcludeFile(top string) string {
	home := os.Getenv("HOME")
	settings := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	configs := []string{filepath.Join(home, ".gitconfig"), filepath.Join(settings, "config")}
	if chosen, isSet := os.LookupEnv("GIT_CONFIG_GLOBAL"); isSet {
		configs = []string{chosen}
	}
	name := g.config.Section("core").Option("excludesfile")
	for _, config := range configs {
		name = cmp.Or(name, readConfig(config).Section("core").Option("excludesfile"))
	}
	if below, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(home, below)
	}
	return from(top, cmp.Or(name, filepath.Join(settings, "ignore")))
}
