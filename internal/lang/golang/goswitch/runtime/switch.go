// Package mutboxswitch tells instrumented code which mutant is on, and notes which statements run.
package mutboxswitch

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// These are the supervisor's.
const (
	descriptor = 4
	fileSize   = 256 << 20
	lengthAt   = 24
	reportAt   = 64
)

// The end of the shared file holds the settings, for a child process that gets other variables.
const (
	settingSize = 16
	mutantAt    = fileSize - settingSize
	probesAt    = mutantAt - settingSize
)

var shared = findShared()

// Active is the number of the mutant that is on, or 0. Below 0, each function runs its unchanged copy.
var Active = setting("MUTBOX_MUTANT", mutantAt)

var hits = share(setting("MUTBOX_TRACE", probesAt))

// findShared returns a descriptor of the shared file, or -1. A parent may have given its number to another file.
func findShared() int {
	isShared := func(file *syscall.Stat_t) bool { return file.Size == fileSize && file.Nlink == 0 }
	var file syscall.Stat_t
	if syscall.Fstat(descriptor, &file) == nil && isShared(&file) {
		return descriptor
	}
	parents := "/proc/" + strconv.Itoa(os.Getppid()) + "/fd/" + strconv.Itoa(descriptor)
	if syscall.Stat(parents, &file) == nil && isShared(&file) {
		if opened, err := syscall.Open(parents, syscall.O_RDWR|syscall.O_CLOEXEC, 0); err == nil {
			return opened
		}
	}
	return -1
}

// setting returns a variable's number and leaves it in the shared file, or without the variable takes it from there.
func setting(variable string, offset int64) int {
	var stored [settingSize]byte
	text := os.Getenv(variable)
	if text != "" {
		copy(stored[:], text)
		_, _ = syscall.Pwrite(shared, stored[:], offset) // without the file, children have only the variable
	} else if _, err := syscall.Pread(shared, stored[:], offset); err == nil {
		text = strings.TrimRight(string(stored[:]), "\x00")
	}
	number, _ := strconv.Atoi(text)
	return number
}

func share(probes int) []byte {
	if probes == 0 {
		return nil
	}
	memory, err := syscall.Mmap(shared, 0, reportAt+probes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	for i := uint(0); i < 4; i++ {
		memory[lengthAt+i] = byte(probes >> (8 * i))
	}
	return memory[reportAt:]
}

// Hit notes that a probe runs.
func Hit(probe int) {
	if probe < len(hits) {
		hits[probe] = 1
	}
}

// Swap returns a variable's first value, or what mutated gives for it.
func Swap[T any](original T, mutated func() (any, bool)) T {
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
