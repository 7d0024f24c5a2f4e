package golang

import (
	"os"
	"path/filepath"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/testkit"
)

func TestTheStandardPackagesAreCompiledOnceAndTheirFolderKeepsItsTime(t *testing.T) {
	home, root := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	testkit.PlantFiles(t, root, map[string]string{"bin/go": "#!/bin/sh\nprintf . >>\"$0.calls\"\n"})
	testkit.Must(t, os.Chmod(filepath.Join(root, "bin/go"), 0o755))
	d := &detector{langtest.Project(t, Language{}, map[string]string{"go.mod": "module shop\n", "shop.go": "package shop\n"})}
	compile := func(setting string) os.FileInfo {
		folder, err := os.Stat(d.compileStandard(root, "go1.26", []string{setting}))
		testkit.Must(t, err)
		return folder
	}
	first := compile("CGO_ENABLED=0")
	compile("CGO_ENABLED=0")
	if last := compile("CGO_ENABLED=1"); !last.ModTime().Equal(first.ModTime()) {
		t.Error("the folder's time has changed")
	}
	if calls, _ := os.ReadFile(filepath.Join(root, "bin/go.calls")); len(calls) != 2 {
		t.Errorf("go ran %d times for two settings", len(calls))
	}
}
