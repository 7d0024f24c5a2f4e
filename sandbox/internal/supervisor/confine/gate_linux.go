package confine

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

// A gate decides on the system calls that Landlock does not cover. It stops mistakes, not attacks: another thread
// could change a call's arguments after the gate has read them.
type gate struct {
	wire.Fence
	listener uintptr
	jobs     *kernel.Table
	// ownSockets remembers which of the jobs' sockets served an address, since the kernel's tables are slow to read.
	ownSockets map[string]heldSocket
}

func (g *gate) rules() map[uint32]rule {
	rules := map[uint32]rule{syscall.SYS_KILL: {decide: (*gate).kill}}
	maps.Copy(rules, fileRules)
	maps.Copy(rules, olderFileRules)
	if !g.OpenNetwork {
		maps.Copy(rules, networkRules)
	}
	return rules
}

func (g *gate) serve() {
	for rules := g.rules(); ; {
		var c call
		_, err := control(g.listener, receiveCall, &c)
		if errors.Is(err, syscall.ENOENT) {
			continue // the caller was killed
		} else if err != nil {
			// Jobs would hang or fail for no fault of theirs. A lost box gives no verdict.
			panic(err)
		}
		reply := struct {
			id uint64
			answer
		}{c.id, rules[c.number].decide(g, &c)}
		_, _ = control(g.listener, sendAnswer, &reply) // it fails if the caller was killed
	}
}

// kill lets jobs signal only each other. They run in sessions of their own.
func (g *gate) kill(c *call) answer {
	target, signal := c.integer(0), c.integer(1)
	switch {
	case target == 0 || signal == 0:
		return proceed
	case target < 0:
		if g.anyJob(c, func(pid int) bool { group, _ := syscall.Getpgid(pid); return group == -target }) {
			return proceed
		}
		return outcome(syscall.ESRCH)
	}
	if session := sessionOf(target); session < 0 || g.anyJob(c, func(pid int) bool { return sessionOf(pid) == session }) {
		return proceed
	}
	return outcome(syscall.EPERM)
}

// sessionOf is -1 for a process that does not exist.
func sessionOf(pid int) int {
	session, _, _ := syscall.RawSyscall(syscall.SYS_GETSID, uintptr(pid), 0, 0)
	return int(session)
}

// anyJob reports whether the caller or another process of the box passes a test.
func (g *gate) anyJob(c *call, test func(pid int) bool) bool {
	anyListed := func() bool {
		return slices.ContainsFunc(g.jobs.List(), func(p kernel.Process) bool { return test(p.PID) })
	}
	// A process whose parent has just gone is missing from one listing.
	return test(int(c.thread)) || anyListed() || anyListed()
}

func (c *call) integer(argument int) int { return int(int32(c.arguments[argument])) }

// proc returns a path in the caller's part of /proc.
func (c *call) proc(format string, args ...any) string {
	return fmt.Sprintf("/proc/%d/", c.thread) + fmt.Sprintf(format, args...)
}

// read returns up to size bytes of the caller's memory, as far as they are mapped.
func (c *call) read(address uint64, size int) ([]byte, error) {
	memory, err := syscall.Open(c.proc("mem"), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("open", err)
	}
	defer closeDescriptor(memory)
	content := make([]byte, size)
	n, err := syscall.Pread(memory, content, int64(address))
	if err != nil {
		return nil, syscall.EFAULT
	}
	return content[:n], nil
}

// text returns the string to which an argument points, and "" for a null pointer.
func (c *call) text(argument int) (string, error) {
	if c.arguments[argument] == 0 {
		return "", nil
	}
	content, err := c.read(c.arguments[argument], syscall.PathMax)
	text, _, ended := bytes.Cut(content, []byte{0})
	if err == nil && !ended {
		err = syscall.ENAMETOOLONG
	}
	return string(text), err
}
