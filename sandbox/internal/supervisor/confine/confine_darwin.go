package confine

import (
	"errors"

	"mutbox/sandbox/internal/wire"
)

var errNeedsLinux = errors.New("it needs Linux")

// Enter fails: macOS has no namespaces.
func Enter(wire.Room) error { return errNeedsLinux }

// Fence fails: macOS has no Landlock.
func Fence(wire.Fence) (inside func(func()), err error) { return nil, errNeedsLinux }
