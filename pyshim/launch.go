package pyshim

import (
	"path"
	"strings"
)

// A Role is the way in which a pytest process serves.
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

// A Launch says what pytest needs in order to load the shim.
type Launch struct {
	// Args go before pytest's own.
	Args []string
	// ImportPath goes before the rest of PYTHONPATH.
	ImportPath []string
	Env        []string
}

// Launch takes the folders of the project, the overlay and a scratch space, and the standard modules that a server
// should load once for all its children.
func (r Role) Launch(root, overlay, scratch string, preload []string) Launch {
	if r == Plain {
		return Launch{Args: []string{"-p", "mutbox_shim.plain"}, ImportPath: []string{path.Join(overlay, packageDir)}}
	}
	return Launch{
		Args:       []string{"-p", "mutbox_shim.switched"},
		ImportPath: []string{path.Join(overlay, switchDir), path.Join(overlay, packageDir)},
		Env: []string{
			"MUTBOX_ROOT=" + root,
			"MUTBOX_SERVE=" + string(r),
			"MUTBOX_TRACE_FILE=" + path.Join(scratch, "trace"),
			"MUTBOX_PRELOAD=" + strings.Join(preload, " "),
		},
	}
}
