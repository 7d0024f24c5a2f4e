package builtin

import (
	"math"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"mutbox/sandbox/internal/layout"
)

// addNamespaces starts a process as user in new namespaces, with the capabilities that it needs to build a room.
func addNamespaces(attr *syscall.SysProcAttr, user layout.User, ownNetwork bool) {
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS
	if ownNetwork {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_READ_SEARCH}
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: user.UID, HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: user.GID, HostID: os.Getegid(), Size: 1}}
	if isRootOfTheMachine() {
		// Capabilities count only for files whose owners are mapped, and a toolchain may lie in another user's closed home.
		attr.UidMappings = append(attr.UidMappings,
			syscall.SysProcIDMap{ContainerID: 1, HostID: 1, Size: user.UID - 1},
			syscall.SysProcIDMap{ContainerID: user.UID + 1, HostID: user.UID + 1, Size: math.MaxUint32 - user.UID - 1})
		attr.GidMappings[0].Size = math.MaxUint32
	}
}

// isRootOfTheMachine is false for the root of a user namespace, who has only some of the ids to give.
func isRootOfTheMachine() bool {
	ids, _ := os.ReadFile("/proc/self/uid_map")
	return os.Getuid() == 0 && os.Getegid() == 0 && strings.Join(strings.Fields(string(ids)), " ") == "0 0 4294967295"
}
