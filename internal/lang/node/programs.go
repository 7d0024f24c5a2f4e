package node

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// launcherFolder is the folder of the overlay that has a script for each globally installed program.
const launcherFolder = "bin"

// managers may be called from anywhere in a script, so they always come along.
var managers = []string{"npm", "npx", "pnpm", "yarn"}

// addPrograms adds the package managers, and those of the named programs that the user has installed globally.
// It returns scripts for the overlay that start them.
func addPrograms(t *lang.Toolchain, options *project.Options, named []string) (launchers map[string][]byte) {
	launchers = map[string][]byte{}
	for _, name := range slices.Concat(managers, named) {
		program := lang.LookUp(options, name)
		resolved, err := filepath.EvalSymlinks(program)
		if program == "" || err != nil {
			continue
		}
		packages, rest, isPackage := strings.Cut(resolved, "/node_modules/")
		// The npm beside a Node.js comes with it, and a pinned Node.js has its own.
		if name == "node" || (name == "npm" || name == "npx") && paths.Leads(filepath.Join(filepath.Dir(packages), "bin", "node")) {
			continue
		}
		if isPackage {
			// A link cannot be made everywhere in a sandbox, and a copy of the program would not find its library.
			own, _, _ := strings.Cut(rest, "/")
			t.Mount(filepath.Join(packages, "node_modules", own))
			launchers[path.Join(launcherFolder, name)] = []byte("#!/bin/sh\nexec " + shellquote.Join(resolved) + ` "$@"` + "\n")
		}
		// These go on PATH too, since another language's suite may share the command, and has no launchers.
		if name == "pnpm" || name == "yarn" {
			if !isPackage {
				t.MountInstallation(resolved)
			}
			if own := filepath.Join(filepath.Dir(resolved), name); paths.Leads(own) {
				program = own
			}
			t.Mount(program)
			t.Bins = append(t.Bins, filepath.Dir(program))
		}
	}
	return launchers
}
