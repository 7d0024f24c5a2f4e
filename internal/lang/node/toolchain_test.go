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
	for request, want := range map[string]string{"20": "v20.11.1", "v20.9": "v20.9.0", "lts/jod": "v22.0.0", "2": "v2.1.0", "18": "", "../..": "", "": ""} {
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
	addPrograms(found, &project.Options{Root: root + "/project"}, nil)
	if !slices.Equal(found.Bins, []string{root + "/yarn/bin"}) || !slices.Contains(found.Mounts, root+"/yarn/lib") {
		t.Errorf("PATH gets %q, mounts %q", found.Bins, found.Mounts)
	}
}

func TestAGlobalPackageIsStartedWhereItLies(t *testing.T) {
	root, _ := filepath.EvalSymlinks(testkit.Plant(t, `bin/pnpm->../lib/node_modules/pnpm/pnpm.cjs bin/tap->../lib/node_modules/tap/run.js
		bin/other->../lib/node_modules/other/run.js lib/node_modules/pnpm/pnpm.cjs lib/node_modules/tap/run.js lib/node_modules/other/run.js`, nil))
	for _, name := range []string{"pnpm", "tap", "other"} {
		testkit.Must(t, os.Chmod(root+"/bin/"+name, 0o755))
	}
	t.Setenv("PATH", root+"/bin")
	found, packages := &lang.Toolchain{}, root+"/lib/node_modules/"
	launchers := addPrograms(found, &project.Options{Root: root + "/project"}, []string{"tap"})
	if len(launchers) != 2 || !strings.Contains(string(launchers["bin/pnpm"]), packages+"pnpm/pnpm.cjs") ||
		!slices.Equal(found.Mounts, []string{packages + "pnpm", root + "/bin/pnpm", packages + "tap"}) {
		t.Errorf("launchers %q, mounts %q", launchers, found.Mounts)
	}
}

func TestAToolsOwnFolderInNodeModulesIsCopied(t *testing.T) {
	root := testkit.Plant(t, "node_modules/.prisma/client/index.js node_modules/.pnpm/a/index.js node_modules/.large/a", nil)
	testkit.Must(t, os.Truncate(root+"/node_modules/.large/a", maxToolBytes+1))
	mounts, files := packagesIn(root, "node_modules")
	if !slices.Equal(mounts, []string{root + "/node_modules/.large", root + "/node_modules/.pnpm"}) || !slices.Equal(files, []string{"node_modules/.prisma/client/index.js"}) {
		t.Errorf("mounts %q, files %q", mounts, files)
	}
}
