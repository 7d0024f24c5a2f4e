package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/project"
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

func TestYarnComesWithItsLibrary(t *testing.T) {
	root, _ := filepath.EvalSymlinks(plant(t, "links/yarn -> ../yarn/bin/yarn", "yarn/bin/yarn", "yarn/lib/cli.js"))
	if err := os.Chmod(root+"/yarn/bin/yarn", 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", root+"/links")
	var found Toolchain
	bins := found.mountManagers(&project.Options{Root: root + "/project"})
	if !slices.Equal(bins, []string{root + "/yarn/bin"}) || !slices.Contains(found.Mounts, root+"/yarn/lib") {
		t.Errorf("PATH gets %q, mounts %q", bins, found.Mounts)
	}
}

func TestGemCredentialsStayOut(t *testing.T) {
	root := plant(t, "credentials", "gems/a/a.rb")
	var found Toolchain
	if found.mountGems(root); !slices.Equal(found.Mounts, []string{root + "/gems"}) {
		t.Errorf("mounts %q", found.Mounts)
	}
}

func TestTheNearestChoiceOfARustToolchainHolds(t *testing.T) {
	root := plant(t, "bin/rustup", "bin/cargo -> rustup", "toolchains/beta-x86/bin/cargo", "toolchains/1.80-x86/bin/cargo", "top/project/rust-toolchain")
	root, _ = filepath.EvalSymlinks(root)
	t.Setenv("PATH", root+"/bin")
	t.Setenv("RUSTUP_HOME", root)
	t.Setenv("RUSTUP_TOOLCHAIN", "")
	pin := root + "/top/project/rust-toolchain"
	if os.Chmod(root+"/bin/rustup", 0o755) != nil || os.WriteFile(root+"/settings.toml", []byte("[overrides]\n'"+root+"/top' = 'beta'"), 0o644) != nil {
		t.Fatal("cannot set up")
	}
	for text, want := range map[string]string{"": "beta-x86", "1.80\n": "1.80-x86", "1.8": "", "\xff": "", "../bin": ""} {
		if _ = os.Remove(pin); text != "" && os.WriteFile(pin, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", pin)
		}
		cargo, _ := findCargo(&project.Options{Root: root + "/top/project"}, ".")
		if got := strings.TrimSuffix(strings.TrimPrefix(cargo, root+"/toolchains/"), "/bin/cargo"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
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
