package kernel

import (
	"bytes"
	"os"
	"slices"
	"syscall"
)

// An IPCObject is a System V segment, semaphore set or message queue. These outlive the processes that made them.
type IPCObject struct{ call, id uintptr }

// IPC lists the System V objects of a container. The zero value lists none.
type IPC struct{ tables map[uintptr]*os.File }

// OpenIPC must be used only in an IPC namespace of our own.
func OpenIPC() IPC {
	ipc := IPC{tables: map[uintptr]*os.File{}}
	for call, name := range map[uintptr]string{syscall.SYS_SHMCTL: "shm", syscall.SYS_SEMCTL: "sem", syscall.SYS_MSGCTL: "msg"} {
		if file, err := os.Open("/proc/sysvipc/" + name); err == nil {
			ipc.tables[call] = file
		}
	}
	return ipc
}

// List returns the objects that exist.
func (ipc IPC) List() []IPCObject {
	var objects []IPCObject
	for call, file := range ipc.tables {
		_, rows, _ := bytes.Cut(reread(file), []byte("\n"))
		for row := range bytes.Lines(rows) {
			if fields := bytes.Fields(row); len(fields) > 1 {
				objects = append(objects, IPCObject{call, uintptr(number(fields[1]))})
			}
		}
	}
	return objects
}

// RemoveExcept removes all other objects, and reports whether it could.
func (ipc IPC) RemoveExcept(keep []IPCObject) bool {
	removed := true
	for _, object := range ipc.List() {
		if !slices.Contains(keep, object) {
			// IPC_RMID is 0, so it does not matter that the three calls take it in different places.
			_, _, errno := syscall.Syscall(object.call, object.id, 0, 0)
			removed = removed && errno == 0
		}
	}
	return removed
}
