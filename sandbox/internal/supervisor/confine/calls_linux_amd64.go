package confine

import "syscall"

// Package syscall is frozen, and lacks this call on amd64.
const sysSendmmsg = 307

// olderFileRules are for the calls that newer architectures have dropped.
var olderFileRules = map[uint32]rule{
	syscall.SYS_CHMOD: changesPath, syscall.SYS_CHOWN: changesPath, syscall.SYS_LCHOWN: changesLink,
	syscall.SYS_UTIME: changesPath, syscall.SYS_UTIMES: changesPath, syscall.SYS_FUTIMESAT: changesAt(none),
	syscall.SYS_OPEN: opensSharedMemory(0), syscall.SYS_LINK: linksSharedMemory(0, 1), syscall.SYS_UNLINK: removesSharedMemory(0),
}
