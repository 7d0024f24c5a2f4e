package cargo

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyCargosBuildsOfTheProjectLoseTheirLints(t *testing.T) {
	for name, c := range map[string]struct {
		folder, crate, args string
		isCapped            bool
	}{
		"a crate":                   {"/p", "shop", "--crate-name shop src/lib.rs", true},
		"a member's build script":   {"/p/core", "build_script_build", "--crate-name build_script_build build.rs", true},
		"a crate that a test makes": {"/p-made", "made", "--crate-name made src/lib.rs", false},
		"a probe":                   {"/p", "", "--crate-name probe0 -", false},
		"a probe with no name":      {"/p", "", "probe.rs", false},
	} {
		command := exec.CommandContext(t.Context(), "sh", append([]string{"scripts/rustc.sh", "echo"}, strings.Fields(c.args)...)...)
		command.Env = []string{
			"MUTBOX_CRATES=/p", "MUTBOX_CFGS=" + filepath.Join(t.TempDir(), cfgsFile), "CARGO_MANIFEST_DIR=" + c.folder, "CARGO_CRATE_NAME=" + c.crate,
		}
		if said, err := command.Output(); err != nil || strings.Contains(string(said), "--cap-lints=allow") != c.isCapped {
			t.Errorf("%s is compiled with %s, %v", name, said, err)
		}
	}
}

func TestTheCompilerGetsTheVariableOfABinaryWithAHyphen(t *testing.T) {
	const variable = "CARGO_BIN_EXE_my-tool=/a folder/*"
	command := exec.CommandContext(t.Context(), "sh", "scripts/rustc.sh", "env")
	command.Env = []string{"MUTBOX_CRATES=/p", variable}
	if said, err := command.Output(); err != nil || !strings.Contains(string(said), variable+"\n") {
		t.Errorf("got %s, %v", said, err)
	}
}
