package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"mutbox/internal/changes"
	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/store"
	"mutbox/reports"
)

// refuseOverwriting keeps a report from replacing a file of the project, or of its repository, that is no report.
func refuseOverwriting(cfg *config.Config, outputs ...config.Output) error {
	for _, output := range outputs {
		if output.Path != config.Stdout && wouldDestroy(cfg.Root, output) {
			return fault.Refuse("%s is a file of the project and not a report, so the %s report does not replace it", shortPath(output.Path), output.Format).
				WithHint("name another file for the report, or remove this one; paths to mutate need no flag before them")
		}
	}
	return nil
}

func wouldDestroy(root string, output config.Output) bool {
	target, err := filepath.EvalSymlinks(output.Path)
	// An open descriptor, such as /dev/stderr, is added to and not replaced.
	if err != nil || strings.HasPrefix(output.Path, "/dev/std") || strings.HasPrefix(output.Path, "/dev/fd/") {
		return false
	}
	top, _ := changes.Locate(root)
	if !liesIn(cmp.Or(top, root), target) || liesIn(filepath.Join(root, store.Folder), target) {
		return false
	}
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() == 0 {
		// A shell or mktemp may have made it for the report, but an empty __init__.py is the project's.
		extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(target), ".zst"))
		return extension != "."+reports.Extension(output.Format)
	}
	file, err := os.Open(target)
	if err != nil {
		return true
	}
	defer file.Close()
	return !reports.IsReport(file)
}

// liesIn reports whether path is inside folder. It compares the folders themselves and not their names,
// because a file system may ignore letter case.
func liesIn(folder, path string) bool {
	wanted, err := os.Lstat(folder)
	for err == nil && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, _ := os.Stat(path); info != nil && os.SameFile(info, wanted) {
			return true
		}
	}
	return false
}
