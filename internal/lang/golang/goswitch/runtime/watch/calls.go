package mutboxwatch

import (
	"encoding/binary"
	"strconv"
	"sync"
	"syscall"
)

// This file tells which test has hit which probes. The supervisor's shared file has a byte for each probe, and after
// those a line for each test: its name and its probes. A line with no name has probes that belong to no one test.

// These are the supervisor's.
const (
	descriptor = 4
	lengthAt   = 24
	reportAt   = 64
)

// The switch's package sets a probe's byte to hit. It becomes listed once a line has it.
const hit, listed = 1, 2

// maxLines is the room for the lines, in bytes. The probes that no line has count for all tests.
const maxLines = 16 << 20

// calls is nil unless the lines are wanted.
var calls = newCallLog(takeVariable("MUTBOX_WATCH_PROBES"))

type callLog struct {
	sync.Mutex
	// report starts with the probes, and has room for the lines.
	header, probes, report []byte
	// open counts the tests that have begun and not ended.
	open int
}

func newCallLog(probes string) *callLog {
	count, _ := strconv.Atoi(probes) // with no variable it is 0
	if count == 0 {
		return nil
	}
	memory, err := syscall.Mmap(descriptor, 0, reportAt+count+maxLines, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil
	}
	return &callLog{header: memory[:reportAt], probes: memory[reportAt : reportAt+count], report: memory[reportAt : reportAt+count]}
}

func (c *callLog) begin(test string) (end func()) {
	c.Lock()
	defer c.Unlock()
	c.list("")
	c.open++
	return func() {
		c.Lock()
		defer c.Unlock()
		if c.open--; c.open > 0 {
			test = "" // a parallel test may have hit them
		}
		c.list(test)
	}
}

// list writes a line with the probes that were hit since the last one.
func (c *callLog) list(test string) {
	const longestNumber = len(" 2147483647")
	if cap(c.report)-len(c.report) <= len(test)+longestNumber*len(c.probes) {
		return
	}
	c.report = append(c.report, test...)
	for probe, state := range c.probes {
		if state == hit {
			c.probes[probe] = listed
			c.report = strconv.AppendInt(append(c.report, ' '), int64(probe), 10)
		}
	}
	c.report = append(c.report, '\n')
	binary.LittleEndian.PutUint64(c.header[lengthAt:], uint64(len(c.report)))
}
