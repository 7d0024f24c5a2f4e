package confine

import (
	"errors"

	"mutbox/sandbox/internal/wire"
)

var errNeedsLinux = errors.New("it needs Linux")

// Enter fails: macOS has no namespaces.
func Enter(wire.Room) error { return errNeedsLinux }
