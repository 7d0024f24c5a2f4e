package pyshim

import (
	"path"
	"strings"
)

// A Role is the way in which a test process serves.
type Role string

// The roles.
const (
	// Warm forks after collection, and redirects live functions.
	Warm Role = "warm"
	// Fresh forks before the project is imported.
	Fresh Role = "fresh"
	// Plain runs once, with no switch, and reads its request from standard input.
	Plain Role = "plain"
)

// An Adapter is the part of the shim that knows one test framework.
type Adapter int

// The adapters.
const (
	Pytest Adapter = iota
	Unittest
)

// RunsWhole starts a Report.Unswitchable which says that the command cannot be taken apart, not even on the plain path.
const RunsWhole = "whole: "

// RecordCalls is the variable that has a server's children report the functions that run with a mutant on.
const RecordCalls = "MUTBOX_CALLS=1"

// BuildCache is the part of the scratch space in which a server finds the code of files that an earlier run has compiled.
// FillBuildCache is the variable that has it add to those.
const (
	BuildCache     = "builds"
	FillBuildCache = "MUTBOX_FILL_BUILD_CACHE=1"
)

// A Launch says what a test command needs in order to load the shim.
type Launch struct {
	// Args go before pytest's own.
	Args []string
	// ImportPath goes before the rest of PYTHONPATH.
	ImportPath []string
	Env        []string
}

// Shortcuts are what a baseline has shown about a suite, so that later processes can start sooner.
type Shortcuts struct {
	// Preload lists the standard modules that a server should load once for all its children.
	Preload []string
	// Libraries lists the installed packages that it should load too, unless that loads the project.
	Libraries []string
	// LateConftests lets a fresh server set pytest up before it loads any conftest file, and so fork later.
	LateConftests bool
	// Patterns are the regular expressions that it should compile, as the survey gave them.
	Patterns string
	// Deselected lists the test functions that a server need not collect.
	Deselected []string
}

// sourcesVariable names the folder whose files compile even where warnings are errors.
const sourcesVariable = "MUTBOX_SOURCES="

// CommandLaunch is for any other test command. The shim then only turns off coverage floors and lints.
func CommandLaunch(root, overlay string) Launch {
	return Launch{ImportPath: []string{path.Join(overlay, switchDir), path.Join(overlay, packageDir)}, Env: []string{sourcesVariable + root}}
}

// Launch takes the folders of the project, the overlay and a scratch space.
func (a Adapter) Launch(r Role, root, overlay, scratch string, shortcuts Shortcuts) Launch {
	launch := CommandLaunch(root, overlay)
	switch {
	case a == Unittest:
		launch.Env = append(launch.Env, "MUTBOX_UNITTEST=1")
	case r == Plain:
		launch.Args, launch.ImportPath = []string{"-p", "mutbox_shim.for_pytest.plain"}, []string{path.Join(overlay, packageDir)}
	default:
		launch.Args = []string{"-p", "mutbox_shim.for_pytest.switched"}
	}
	if r == Plain {
		return launch
	}
	launch.Env = append(launch.Env,
		"MUTBOX_ROOT="+root,
		"MUTBOX_SERVE="+string(r),
		"MUTBOX_TRACE_FILE="+path.Join(scratch, "trace"),
		"MUTBOX_BUILD_CACHE="+path.Join(scratch, BuildCache),
		"MUTBOX_PRELOAD="+strings.Join(shortcuts.Preload, " "),
		"MUTBOX_LIBRARIES="+strings.Join(shortcuts.Libraries, " "),
		"MUTBOX_PATTERNS="+shortcuts.Patterns,
		"MUTBOX_DESELECTED="+strings.Join(shortcuts.Deselected, "\n"),
	)
	if shortcuts.LateConftests {
		launch.Env = append(launch.Env, "MUTBOX_LATE_CONFTESTS=1")
	}
	return launch
}
