package config

import (
	"os"
	"path/filepath"

	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/paths"
)

// maxManifestSize bounds what is read of a manifest in order to see whether it lists members.
const maxManifestSize = 1 << 20

// findWorkspace widens a package to the workspace that holds its siblings and dependencies. The package becomes cwd.
func findWorkspace(folder string) (root, cwd string) {
	if holds(folder, "mutbox.toml", ".git") || holds(folder, all.Collect(func(info lang.Info) []string { return info.Standalone })...) {
		return folder, ""
	}
	for top := folder; !isShared(top); top = filepath.Dir(top) {
		for _, kind := range all.Collect(func(info lang.Info) []lang.Workspace { return info.Workspaces }) {
			if holds(folder, kind.Member) && kind.Says.Match(manifest(filepath.Join(top, kind.Top))) {
				if top == folder {
					return folder, ""
				}
				cwd, _ = paths.Inside(top, folder)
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
