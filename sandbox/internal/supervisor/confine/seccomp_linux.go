package confine

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe"
)

// The answers of a seccomp filter.
const (
	answerAllow = 0x7fff0000
	answerAsk   = 0x7fc00000
	answerError = 0x00050000
)

// The requests that a filter's listener takes.
const (
	receiveCall   = 0xc0502100
	sendAnswer    = 0xc0182101
	addDescriptor = 0x40182103
)

// architecture has what package syscall lacks.
var architecture = map[string]struct {
	audit   uint32
	seccomp uintptr
}{"amd64": {0xc000003e, 317}, "arm64": {0xc00000b7, 277}, "riscv64": {0xc00000f3, 277}}[runtime.GOARCH]

// A rule has the gate decide on one system call.
type rule struct {
	decide func(*gate, *call) answer
	// With a mask, only the calls in which the argument has one of its bits are stopped.
	argument int
	mask     uint32
}

// A call is a system call that waits for its answer: the kernel's struct seccomp_notif.
type call struct {
	id        uint64
	thread    uint32
	_         uint32
	number    uint32
	_         uint32
	_         uint64
	arguments [6]uint64
}

// An answer is the kernel's struct seccomp_notif_resp, without the call's id.
type answer struct {
	value int64
	errno int32
	flags uint32
}

// proceed lets the kernel carry out the call.
var proceed = answer{flags: 1}

// outcome ends the call with an error, or for nil with success.
func outcome(err error) answer {
	errno := syscall.EPERM
	if err == nil {
		return answer{}
	}
	errors.As(err, &errno)
	return answer{errno: -int32(errno)}
}

// installFilter filters this thread's calls, and returns the descriptor at which those of the rules arrive.
func installFilter(rules map[uint32]rule) (listener uintptr, err error) {
	if architecture.seccomp == 0 {
		return 0, errors.New("it does not know " + runtime.GOARCH)
	}
	// Without waitKillably, a signal would break off a call that the gate is carrying out.
	const setFilter, newListener, waitKillably = 1, 1 << 3, 1 << 5
	filter := compile(rules)
	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := syscall.Syscall(architecture.seccomp, setFilter, newListener|waitKillably, uintptr(unsafe.Pointer(&program)))
	return listener, failure("seccomp", errno)
}

func compile(rules map[uint32]rule) []syscall.SockFilter {
	const numberAt, architectureAt, argumentsAt = 0, 4, 16
	const ioUringSetup, firstOfX32 = 425, 0x40000000
	load := func(offset int) syscall.SockFilter {
		return syscall.SockFilter{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, K: uint32(offset)}
	}
	// unless skips some steps unless the test holds.
	unless := func(test uint16, value uint32, skip uint8) syscall.SockFilter {
		return syscall.SockFilter{Code: syscall.BPF_JMP | test, K: value, Jf: skip}
	}
	give := func(answer uint32) syscall.SockFilter { return syscall.SockFilter{Code: syscall.BPF_RET, K: answer} }
	// Another architecture's calls and io_uring would pass the gate unseen. Programs do without a call that is missing.
	missing := give(answerError | uint32(syscall.ENOSYS))
	filter := []syscall.SockFilter{
		load(architectureAt), {Code: syscall.BPF_JMP | syscall.BPF_JEQ, K: architecture.audit, Jt: 1}, missing,
		load(numberAt), unless(syscall.BPF_JGE, firstOfX32, 1), missing, unless(syscall.BPF_JEQ, ioUringSetup, 1), missing,
	}
	for number, r := range rules {
		steps := []syscall.SockFilter{give(answerAsk)}
		if r.mask != 0 {
			steps = []syscall.SockFilter{load(argumentsAt + 8*r.argument), unless(syscall.BPF_JSET, r.mask, 1), give(answerAsk), give(answerAllow)}
		}
		filter = append(append(filter, unless(syscall.BPF_JEQ, number, uint8(len(steps)))), steps...)
	}
	return append(filter, give(answerAllow))
}

func control[T any](listener, request uintptr, argument *T) (uintptr, error) {
	for {
		result, _, errno := syscall.Syscall(syscall.SYS_IOCTL, listener, request, uintptr(unsafe.Pointer(argument)))
		if errno != syscall.EINTR {
			return result, failure("ioctl", errno)
		}
	}
}
