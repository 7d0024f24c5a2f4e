package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"mutbox/sandbox/internal/supervisor/confine"
	"mutbox/sandbox/internal/wire"
)

// confineSelf does what an argument of the built-in sandbox asks. It returns nil only from a try that succeeded.
func confineSelf(argument string) error {
	runtime.LockOSThread()
	if argument != wire.EnterRoom && argument != wire.TryRoom {
		return fmt.Errorf("the supervisor has no argument %q", argument)
	}
	var room wire.Room
	plan := os.NewFile(wire.RoomDescriptor, "room")
	if err := json.NewDecoder(plan).Decode(&room); err != nil {
		return fmt.Errorf("reading the room: %w", err)
	}
	if err := confine.Enter(room); err != nil || argument == wire.TryRoom {
		return err
	}
	return syscall.Exec(room.Supervisor, []string{room.Supervisor}, nil)
}
