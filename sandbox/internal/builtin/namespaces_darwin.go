package builtin

import (
	"syscall"

	"mutbox/sandbox/internal/layout"
)

// addNamespaces is never reached: Connect refuses first.
func addNamespaces(*syscall.SysProcAttr, layout.User, bool) {}
