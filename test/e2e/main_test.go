// Package e2e tests the whole program: it runs mutbox on small projects, and reads what it prints and stores.
package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mutbox/internal/cli"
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
		os.Exit(cli.Main(cli.WatchSignals(os.Exit), "", os.Args[1:]))
	}})
}

// goCache finds this user's Go build cache. With it, a mutbox that has another home folder compiles its supervisor quickly.
var goCache = sync.OnceValues(func() (string, error) {
	folder, err := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(folder)), err
})

// TestScripts runs testdata/script; the README there says how to write one.
func TestScripts(t *testing.T) { runScripts(t, "script") }

var shipping = flag.Bool("shipping", false, "run testdata/shipping, which needs root, package indexes and half an hour")

// TestShipping is for scripts/task shipping, which prepares what the scripts need.
func TestShipping(t *testing.T) {
	if !*shipping {
		t.Skip("scripts/task shipping runs it")
	}
	runScripts(t, "shipping", indexVariables()...)
}

var frameworks = flag.Bool("frameworks", false, "run testdata/frameworks, which installs jest, vitest and mocha")

// TestFrameworks is for scripts/task suggestions.
func TestFrameworks(t *testing.T) {
	if !*frameworks {
		t.Skip("scripts/task suggestions runs it")
	}
	runScripts(t, "frameworks", indexVariables()...)
}

// indexVariables let a script reach package indexes as this machine does.
func indexVariables() []string {
	variables := []string{"CHECKOUT=" + testkit.Root(), "OWN_HOME=" + os.Getenv("HOME")}
	for _, variable := range os.Environ() {
		if regexp.MustCompile(`(?i)^\w*(proxy|cert|_ca_|cainfo)\w*=`).MatchString(variable) {
			variables = append(variables, variable)
		}
	}
	return variables
}

func runScripts(t *testing.T, folder string, variables ...string) {
	buildCache, err := goCache()
	testkit.Must(t, err)
	// One cache for all scripts, so that the supervisor is compiled once.
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		Condition:           testkit.Condition,
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       os.Getenv("UPDATE_GOLDEN") != "",
		Setup: func(env *testscript.Env) error {
			engine, err := testkit.FindDocker()
			if err != nil {
				// Without DOCKER_HOST, mutbox would look for the machine's own engine.
				engine = "unix://" + filepath.Join(env.WorkDir, "no-engine.sock")
			}
			env.Vars = append(env.Vars, variables...)
			python, _ := testkit.FindPython()
			env.Setenv("DOCKER_HOST", engine)
			env.Setenv("PYTHON", python)
			env.Setenv("UID", strconv.Itoa(os.Getuid()))
			env.Setenv("SCRIPTS", filepath.Join(testkit.Root(), "scripts"))
			env.Setenv("BROWSER", "false")
			env.Setenv("GOCACHE", buildCache)
			env.Setenv("XDG_CACHE_HOME", cache)
			home, _ := os.UserHomeDir()
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
			tested, _ := exec.LookPath("mutbox")
			env.Setenv("TESTED_FOLDER", filepath.Dir(tested))
			env.Setenv(pidsVariable, filepath.Join(env.WorkDir, ".tmp", "pids"))
			before, err := fingerprint(env.WorkDir)
			env.Values[fingerprintKey{}] = &before
			return err
		},
	})
}
