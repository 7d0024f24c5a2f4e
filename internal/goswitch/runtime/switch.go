// Package mutboxswitch tells instrumented code which mutant is on, and notes which statements run.
package mutboxswitch

import (
	"os"
	"strconv"
	"syscall"
)

// These are the supervisor's.
const (
	descriptor = 4
	fileSize   = 256 << 20
	lengthAt   = 24
	reportAt   = 64
)

// Active is the number of the mutant that is on, or Copies, or 0.
var Active, _ = strconv.Atoi(os.Getenv("MUTBOX_MUTANT"))

// Copies runs an unchanged copy of each function, which shows the tests that notice a frame more.
const Copies = -1

var hits = share()

func share() []byte {
	points, _ := strconv.Atoi(os.Getenv("MUTBOX_TRACE"))
	var file syscall.Stat_t
	if points == 0 || syscall.Fstat(descriptor, &file) != nil || file.Size != fileSize {
		return nil
	}
	memory, err := syscall.Mmap(descriptor, 0, reportAt+points, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	for i := uint(0); i < 4; i++ {
		memory[lengthAt+i] = byte(points >> (8 * i))
	}
	return memory[reportAt:]
}

// Hit notes that a point runs.
func Hit(point int) {
	if point < len(hits) {
		hits[point] = 1
	}
}

// Swap returns a variable's first value, or what mutated gives for it.
func Swap[T any](point int, original T, mutated func() (any, bool)) T {
	Hit(point)
	value, on := mutated()
	if !on {
		return original
	}
	swapped, fits := value.(T)
	if !fits {
		_, _ = os.Stdout.WriteString("\nmutbox: this mutant cannot be switched\n")
		os.Exit(1)
	}
	return swapped
}
