//go:build !amd64

package confine

import "syscall"

const sysSendmmsg = syscall.SYS_SENDMMSG

var olderFileRules map[uint32]rule
