package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// projectMarks are the names that stand in a project's top folder.
var projectMarks = append(all.Collect(func(info lang.Info) []string { return info.Marks }), "mutbox.toml", ".git")

// findRoot returns the folder that relative paths start from, and the project's folder.
// With -C both are that folder; otherwise the project is the nearest one around cwd.
func findRoot(cwd, flag string) (start, root string, err error) {
	start, err = filepath.EvalSymlinks(absolute(paths.Resolve(cwd), flag))
	if err != nil {
		return "", "", fault.Refuse("-C: %s: %w", flag, fault.Cause(err))
	}
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		return "", "", fault.Refuse("-C: %s is not a folder", flag)
	}
	if flag != "" || holdsTests(start) {
		return start, start, nil
	}
	for folder := start; !isShared(folder); folder = filepath.Dir(folder) {
		if holds(folder, projectMarks...) || holds(folder, ".mutbox/report.json.zst") {
			return start, folder, nil
		}
	}
	return start, start, nil
}

func holds(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.Exists(filepath.Join(folder, name)) })
}

// holdsTests tells a project without any mark from a package that keeps its tests inside.
func holdsTests(folder string) bool {
	isModule := slices.ContainsFunc(lang.Layouts(all.Languages), func(r *project.Rules) bool { return r.ModuleMarker != "" && holds(folder, r.ModuleMarker) })
	return holds(folder, "tests", "test") && !isModule && !slices.Contains([]string{"src", "lib", "tests", "test"}, filepath.Base(folder))
}

// isShared reports whether a folder holds unrelated things, as the home folder and /tmp do. It is never taken for a project.
func isShared(folder string) bool {
	if home, err := os.UserHomeDir(); err == nil && paths.Resolve(home) == folder {
		return true
	}
	info, err := os.Stat(folder)
	return err != nil || info.Mode()&fs.ModeSticky != 0 || filepath.Dir(folder) == folder
}
