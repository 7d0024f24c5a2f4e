package confine

import (
	"path"
	"syscall"
)

// The C library keeps semaphores and shared memory in /dev/shm, and Python's multiprocessing cannot do without them.
// That folder is the whole machine's, so Landlock closes it, and the gate makes the library's three calls in the box's own.

// standIn returns the box's own path for an argument that names a file in /dev/shm.
func (g *gate) standIn(c *call, argument int) (string, bool) {
	name, err := c.text(argument)
	folder, file := path.Split(name)
	return path.Join(g.SharedMemory, file), err == nil && folder == "/dev/shm/" && file != "" && file != "." && file != ".."
}

// opensSharedMemory stops only calls with the flags that the library gives, so that most files open at full speed.
func opensSharedMemory(nameAt int) rule {
	return rule{argument: nameAt + 1, mask: syscall.O_NOFOLLOW | syscall.O_EXCL, decide: func(g *gate, c *call) answer {
		name, ok := g.standIn(c, nameAt)
		if !ok {
			return proceed
		}
		flags, mode := c.integer(nameAt+1), uint32(c.arguments[nameAt+2])
		file, err := syscall.Open(name, flags|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, mode)
		if err != nil {
			return outcome(err)
		}
		defer closeDescriptor(file)
		theirs, err := control(g.listener, addDescriptor, &struct {
			id                  uint64
			_, source, _, flags uint32
		}{id: c.id, source: uint32(file), flags: uint32(flags & syscall.O_CLOEXEC)})
		if err != nil {
			return outcome(err)
		}
		return answer{value: int64(theirs)}
	}}
}

func linksSharedMemory(oldAt, newAt int) rule {
	return rule{decide: func(g *gate, c *call) answer {
		if old, ok := g.standIn(c, oldAt); ok {
			if name, ok := g.standIn(c, newAt); ok {
				return outcome(syscall.Link(old, name))
			}
		}
		return proceed
	}}
}

func removesSharedMemory(nameAt int) rule {
	return rule{decide: func(g *gate, c *call) answer {
		if name, ok := g.standIn(c, nameAt); ok {
			return outcome(syscall.Unlink(name))
		}
		return proceed
	}}
}
