package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
)

const (
	// maxOutputBytes is how much one job may print.
	maxOutputBytes = 256 << 20
	// The start of the output says what ran, and its end what went wrong.
	headBytes = 64 << 10
	tailBytes = 192 << 10
	// maxDrainReads empties the largest pipe, yet ends if a server's process keeps writing.
	maxDrainReads = 32
)

// A capture keeps the head and the tail of a job's output.
type capture struct {
	mutex      sync.Mutex
	head, tail []byte
	total      int64
}

func (c *capture) add(chunk []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.total += int64(len(chunk))
	n := min(len(chunk), headBytes-len(c.head))
	c.head, c.tail = append(c.head, chunk[:n]...), append(c.tail, chunk[n:]...)
	if len(c.tail) > 2*tailBytes {
		c.tail = c.tail[:copy(c.tail, c.tail[len(c.tail)-tailBytes:])]
	}
}

func (c *capture) flooded() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.total > maxOutputBytes
}

// take returns what was kept, and starts afresh.
func (c *capture) take() []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	tail := c.tail[max(0, len(c.tail)-tailBytes):]
	var gap []byte
	if missing := c.total - int64(len(c.head)+len(tail)); missing > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes left out]\n", missing)
	}
	kept := slices.Concat(c.head, gap, tail)
	c.head, c.tail, c.total = c.head[:0], c.tail[:0], 0
	return kept
}

// A pipe delivers what a program prints. Nothing waits for it to close, since a server or a daemon may keep it open for ever.
type pipe struct {
	ours, theirs *os.File
	raw          syscall.RawConn
	deliver      func([]byte)
	reading      sync.Mutex
	buffer       []byte
}

func newPipe(deliver func([]byte)) (*pipe, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{ours: ours, theirs: theirs, deliver: deliver, buffer: make([]byte, 64<<10)}
	if p.raw, err = ours.SyscallConn(); err != nil {
		return nil, err
	}
	go func() {
		for open := true; open; {
			err := p.raw.Read(func(fd uintptr) bool {
				n, err := p.readOnce(fd)
				open = n > 0
				return !errors.Is(err, syscall.EAGAIN)
			})
			open = open && err == nil
		}
	}()
	return p, nil
}

func (p *pipe) readOnce(fd uintptr) (int, error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	n, err := syscall.Read(int(fd), p.buffer)
	if n > 0 {
		p.deliver(p.buffer[:n])
	}
	return n, err
}

// drain returns once all that was written so far is delivered.
func (p *pipe) drain() {
	_ = p.raw.Control(func(fd uintptr) { // a closed pipe has nothing to deliver
		for range maxDrainReads {
			if n, _ := p.readOnce(fd); n <= 0 {
				return
			}
		}
	})
}

func (p *pipe) close() {
	p.drain()
	_, _ = p.ours.Close(), p.theirs.Close()
}
