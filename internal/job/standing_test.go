package job

import (
	"os"
	"path/filepath"
	"testing"

	"mutbox/internal/testkit"
)

func TestOnlyAFileThatIsSurelyGoneCountsAsDeleted(t *testing.T) {
	project := projectNow{root: testkit.Plant(t, "a.py", nil)}
	// A loop keeps even root from looking, as a lack of permission keeps other users.
	testkit.Must(t, os.Symlink("closed", filepath.Join(project.root, "closed")))
	for name, want := range map[string]bool{"a.py": true, "b.py": false, "a.py/b.py": false, "closed/b.py": true} {
		if got := project.Exists(name); got != want {
			t.Errorf("%s exists: %v", name, got)
		}
	}
}
