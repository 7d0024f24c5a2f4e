package config

import (
	"os"
	"path/filepath"
	"regexp"
)

// maxManifestSize bounds what is read of a manifest in order to see whether it lists members.
const maxManifestSize = 1 << 20

// workspaces pair the manifest of a member with the file that stands at the top, and with what that must say.
var workspaces = []struct {
	member, top string
	says        *regexp.Regexp
}{
	{"package.json", "pnpm-workspace.yaml", regexp.MustCompile(`packages`)},
	{"package.json", "package.json", regexp.MustCompile(`"workspaces"\s*:`)},
	{"Cargo.toml", "Cargo.toml", regexp.MustCompile(`(?m)^[\s\x{feff}]*\[workspace[].]`)},
	{"go.mod", "go.work", regexp.MustCompile(`use`)},
}

// findWorkspace widens a package to the workspace that holds its siblings and dependencies. The package becomes cwd.
func findWorkspace(folder string) (root, cwd string) {
	if holds(folder, "mutbox.toml", ".git", "pyproject.toml", "setup.py") {
		return folder, ""
	}
	for top := folder; !isShared(top); top = filepath.Dir(top) {
		for _, kind := range workspaces {
			if holds(folder, kind.member) && kind.says.Match(manifest(filepath.Join(top, kind.top))) {
				if top == folder {
					return folder, ""
				}
				cwd, _ = inside(top, folder)
				return top, cwd
			}
		}
		if holds(top, ".git") {
			break
		}
	}
	return folder, ""
}

func manifest(name string) []byte {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxManifestSize {
		return nil
	}
	text, _ := os.ReadFile(name) // one that cannot be read lists no members
	return text
}
