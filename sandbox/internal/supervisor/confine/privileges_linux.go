package confine

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

const (
	prSetNoNewPrivs    = 38
	capabilityVersion3 = 0x20080522
)

// dropPrivileges leaves this thread, and all that it starts, no capability but those of the mask, and no way to gain one.
func dropPrivileges(keep uint32) error {
	for capability := uintptr(0); capability < 64; capability++ {
		if keep>>capability&1 == 0 {
			// Only a privileged thread may do this, and any other has nothing to lose.
			_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_CAPBSET_DROP, capability, 0)
		}
	}
	header := struct{ version, pid uint32 }{version: capabilityVersion3}
	var sets [2]struct{ effective, permitted, inheritable uint32 }
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CAPGET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0); errno != 0 {
		return os.NewSyscallError("capget", errno)
	}
	kept := sets[0].permitted & keep
	clear(sets[:])
	sets[0].effective, sets[0].permitted = kept, kept
	_, _, dropping := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets)), 0)
	_, _, locking := syscall.RawSyscall6(syscall.SYS_PRCTL, prSetNoNewPrivs, 1, 0, 0, 0, 0)
	return errors.Join(failure("capset", dropping), failure("prctl", locking))
}

// failure is nil for a system call that succeeded.
func failure(call string, errno syscall.Errno) error {
	if errno == 0 {
		return nil
	}
	return os.NewSyscallError(call, errno)
}
