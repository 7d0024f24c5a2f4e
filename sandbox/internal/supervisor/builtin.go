package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"

	"mutbox/sandbox/internal/supervisor/confine"
	"mutbox/sandbox/internal/wire"
)

// tryGate is the argument of the job with which a fence is tried.
const tryGate = "try-gate"

// confineSelf does what an argument of the built-in sandbox asks. It returns nil only from a try that succeeded.
func confineSelf(argument string) error {
	switch argument {
	case wire.EnterRoom, wire.TryRoom:
		runtime.LockOSThread()
		var room wire.Room
		if err := json.NewDecoder(os.NewFile(wire.RoomDescriptor, "room")).Decode(&room); err != nil {
			return fmt.Errorf("reading the room: %w", err)
		}
		if err := confine.Enter(room); err != nil || argument == wire.TryRoom {
			return err
		}
		return syscall.Exec(room.Supervisor, []string{room.Supervisor}, nil)
	case wire.TryFence:
		return tryFence()
	case tryGate:
		// The gate can give this error only if it has read the path.
		if err := syscall.Chmod(os.DevNull+"/none", 0); !errors.Is(err, syscall.ENOTDIR) {
			return fmt.Errorf("the gate answered %w", err)
		}
		return nil
	}
	return fmt.Errorf("the supervisor has no argument %q", argument)
}

// tryFence starts a job, because a machine may keep even a parent from reading a process's memory.
func tryFence() error {
	inside, err := confine.Fence(wire.Fence{SharedMemory: os.DevNull})
	if err != nil {
		return err
	}
	var job *os.Process
	inside(func() { job, err = os.StartProcess(os.Args[0], []string{os.Args[0], tryGate}, &os.ProcAttr{}) })
	if err != nil {
		return err
	}
	if state, err := job.Wait(); err != nil || !state.Success() {
		return errors.New("the supervisor may not read the system calls of its jobs")
	}
	return nil
}

// raiseFence confines all later jobs, if the setup asks for that. The box's folders must exist.
func (s *supervisor) raiseFence() (err error) {
	s.asJob = func(start func()) { start() }
	if s.setup.Fence == nil {
		return nil
	}
	fence := *s.setup.Fence
	fence.Writable = slices.Concat(fence.Writable, []string{s.setup.Root, s.setup.Tools, s.setup.Cache, s.setup.Home, s.setup.Tmp})
	s.asJob, err = confine.Fence(fence)
	return err
}
