package node

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestLinksInNodeModulesAreCopiedAndNeverMounted(t *testing.T) {
	root := testkit.Plant(t, "node_modules/a/index.js node_modules/@types/b/index.d.ts node_modules/@own/c/index.js node_modules/.vite/deps node_modules/@own/d->elsewhere node_modules/home->/root", nil)
	mounts, files := packagesIn(root, "node_modules")
	for i := range mounts {
		mounts[i] = strings.TrimPrefix(mounts[i], root+"/node_modules/")
	}
	if !slices.Equal(mounts, []string{"@own/c", "@types", "a"}) || !slices.Equal(files, []string{"node_modules/@own/d", "node_modules/home"}) {
		t.Errorf("mounts %q, files %q", mounts, files)
	}
}

func TestNvmrcChoosesTheNewestVersionThatFits(t *testing.T) {
	root := testkit.Plant(t, "versions/node/v2.1.0/x versions/node/v20.9.0/x versions/node/v20.11.1/x versions/node/v22.0.0/x", nil)
	t.Setenv("NVM_DIR", root)
	for request, want := range map[string]string{"20": "v20.11.1", "v20.9": "v20.9.0", "2": "v2.1.0", "18": "", "../..": "", "": ""} {
		if got := strings.TrimSuffix(strings.TrimPrefix(pinnedNode(request), root+"/versions/node/"), "/bin/node"); got != want {
			t.Errorf("%q gives %q, want %q", request, got, want)
		}
	}
}

func TestYarnComesWithItsLibrary(t *testing.T) {
	root, _ := filepath.EvalSymlinks(testkit.Plant(t, "links/yarn->../yarn/bin/yarn yarn/bin/yarn yarn/lib/cli.js", nil))
	if err := os.Chmod(root+"/yarn/bin/yarn", 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", root+"/links")
	found := &lang.Toolchain{}
	bins := mountManagers(found, &project.Options{Root: root + "/project"})
	if !slices.Equal(bins, []string{root + "/yarn/bin"}) || !slices.Contains(found.Mounts, root+"/yarn/lib") {
		t.Errorf("PATH gets %q, mounts %q", bins, found.Mounts)
	}
}
