package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mutbox/internal/testkit"
)

// pidsVariable names the file in which each mutbox of a script notes its pid, for no-containers.
const pidsVariable = "SCRIPT_PIDS"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mutbox": func() {
		if file, err := os.OpenFile(os.Getenv(pidsVariable), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
			fmt.Fprintln(file, os.Getpid())
			file.Close()
		}
		dropPrivileges()
		main()
	}})
}

// TestScripts runs testdata/script; the README there says how to write one.
func TestScripts(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	// One cache for all scripts, so that the supervisor is compiled once.
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		Condition:           testkit.Condition,
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
		Setup: func(env *testscript.Env) error {
			engine, err := testkit.FindDocker()
			if err != nil {
				// Left unset, mutbox would look for the machine's own engine.
				engine = "unix://" + filepath.Join(env.WorkDir, "no-engine.sock")
			}
			python, _ := testkit.FindPython()
			env.Setenv("DOCKER_HOST", engine)
			env.Setenv("PYTHON", python)
			env.Setenv("UID", strconv.Itoa(os.Getuid()))
			env.Setenv("BROWSER", "false")
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv(pidsVariable, filepath.Join(env.WorkDir, ".tmp", "pids"))
			before, err := fingerprint(env.WorkDir)
			env.Values[fingerprintKey{}] = &before
			return err
		},
	})
}
