package main

import (
	"encoding/binary"
	"io"
	"os"
	"time"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

const (
	sharedFileSize = wire.MaxReport
	progressOffset = 32
	reportOffset   = 64
	// maxStepMicroseconds keeps a budget from overflowing a Duration.
	maxStepMicroseconds = 1 << 50
)

// A sharedFile is descriptor 4 of every program. It is read, never mapped, so a job that shrinks it harms only itself.
type sharedFile struct{ *os.File }

// A step is the part of a job that is running, as the job itself reports it.
type step struct {
	number uint64
	budget wire.Budget
}

func (f sharedFile) clear() error {
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return kernel.Zero(f.File, sharedFileSize)
}

func (f sharedFile) header() (current step, reportLength uint64) {
	var header [32]byte
	_, _ = f.ReadAt(header[:], 0) // what is missing reads as 0
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(header[8*i:]) }
	budget := func(i int) time.Duration { return time.Duration(min(field(i), maxStepMicroseconds)) * time.Microsecond }
	return step{field(0), wire.Budget{CPU: budget(1), Wall: budget(2)}}, field(3)
}

func (f sharedFile) progress() wire.Progress {
	var fields [16]byte
	_, _ = f.ReadAt(fields[:], progressOffset) // what is missing reads as 0
	return wire.Progress{Done: binary.LittleEndian.Uint32(fields[:]), Total: binary.LittleEndian.Uint32(fields[8:])}
}

// report returns what the job left in the file, or nothing if the length that it gave is impossible.
func (f sharedFile) report() []byte {
	_, length := f.header()
	if length > sharedFileSize-reportOffset {
		return nil
	}
	report := make([]byte, length)
	n, _ := f.ReadAt(report, reportOffset)
	return report[:n]
}
