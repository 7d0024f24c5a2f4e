package sandbox

import "syscall"

// addNamespaces is never reached: builtinEngine refuses first.
func addNamespaces(*syscall.SysProcAttr, containerUser, bool) {}
