package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// plant makes files, and symlinks from "name -> target".
func plant(t *testing.T, names ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range names {
		name, target, isLink := strings.Cut(filepath.Join(root, name), " -> ")
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestLinksInNodeModulesAreCopiedAndNeverMounted(t *testing.T) {
	root := plant(t, "node_modules/a/index.js", "node_modules/@types/b/index.d.ts", "node_modules/@own/c/index.js", "node_modules/.vite/deps",
		"node_modules/@own/d -> elsewhere", "node_modules/home -> /root")
	mounts, files := packagesIn(root, "node_modules")
	for i := range mounts {
		mounts[i] = strings.TrimPrefix(mounts[i], root+"/node_modules/")
	}
	if !slices.Equal(mounts, []string{"@own/c", "@types", "a"}) || !slices.Equal(files, []string{"node_modules/@own/d", "node_modules/home"}) {
		t.Errorf("mounts %q, files %q", mounts, files)
	}
}

func TestNvmrcChoosesTheNewestVersionThatFits(t *testing.T) {
	root := plant(t, "versions/node/v2.1.0/x", "versions/node/v20.9.0/x", "versions/node/v20.11.1/x", "versions/node/v22.0.0/x")
	t.Setenv("NVM_DIR", root)
	for request, want := range map[string]string{"20": "v20.11.1", "v20.9": "v20.9.0", "2": "v2.1.0", "18": "", "../..": "", "": ""} {
		if got := strings.TrimSuffix(strings.TrimPrefix(pinnedNode(request), root+"/versions/node/"), "/bin/node"); got != want {
			t.Errorf("%q gives %q, want %q", request, got, want)
		}
	}
}

func TestCargoConfigWithCredentialsStaysOut(t *testing.T) {
	for text, shown := range map[string]bool{
		"[source.crates-io]\nreplace-with = 'mirror'": true, "[registry]\ntoken = 'x'": false, "[http]\nproxy = 'http://a:b@proxy'": false, "[env]\nKEY = 'x'": false,
	} {
		home := t.TempDir()
		if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var found Toolchain
		if found.mountCargoConfig(home); (len(found.Mounts) == 1) != shown || (len(found.Notices) == 1) == shown {
			t.Errorf("%q: %+v", text, found)
		}
	}
}
