package config

import (
	"path/filepath"

	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// findWorkspace returns the workspace that a package belongs to as root, and the package's folder in it as cwd.
func findWorkspace(folder string) (root, cwd string) {
	if holds(folder, "mutbox.toml", ".git") || holds(folder, all.Collect(func(info lang.Info) []string { return info.Standalone })...) {
		return folder, ""
	}
	for top := folder; !isShared(top); top = filepath.Dir(top) {
		for _, kind := range all.Collect(func(info lang.Info) []lang.Workspace { return info.Workspaces }) {
			// A manifest that cannot be read lists no members.
			if manifest, _ := project.ReadText(top, kind.Top); holds(folder, kind.Member) && kind.Says.MatchString(manifest) {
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
