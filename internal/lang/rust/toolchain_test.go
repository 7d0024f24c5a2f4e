package rust

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

func TestTheNearestChoiceOfARustToolchainHolds(t *testing.T) {
	root := testkit.Plant(t, "bin/rustup bin/cargo->rustup toolchains/beta-x86/bin/cargo toolchains/1.80-x86/bin/cargo top/project/rust-toolchain", nil)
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
		found := &lang.Toolchain{}
		if mountCargoConfig(found, home); (len(found.Mounts) == 1) != shown || (len(found.Notices) == 1) == shown {
			t.Errorf("%q: %+v", text, found)
		}
	}
}
