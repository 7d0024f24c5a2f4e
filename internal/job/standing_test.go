package job

import (
	"os"
	"path/filepath"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestOnlyAFileThatIsSurelyGoneCountsAsDeleted(t *testing.T) {
	root := testkit.Plant(t, "a.py", nil)
	now := projectNow(&config.Config{Options: project.Options{Root: root}})
	// A loop keeps even root from looking, as a lack of permission keeps other users.
	testkit.Must(t, os.Symlink("closed", filepath.Join(root, "closed")))
	for name, want := range map[string]bool{"a.py": true, "b.py": false, "a.py/b.py": false, "closed/b.py": true} {
		if got := now.Exists(name); got != want {
			t.Errorf("%s exists: %v", name, got)
		}
	}
}
