package lang

import (
	"bytes"
	"context"

	"mutbox/sandbox"
)

const (
	maxLineBytes = 1 << 20
	// The start of a log says what ran, and its end what went wrong.
	logHead, logTail = 64 << 10, 192 << 10
)

// RunByLine runs a job, and hands on its output a line at a time. A line that is too long is cut.
func RunByLine(ctx context.Context, box Box, job sandbox.Job, each func(line []byte)) (sandbox.Result, error) {
	if each == nil {
		return box.Run(ctx, job)
	}
	output := &lineWriter{each: each}
	defer output.flush()
	job.Combined = output
	return box.Run(ctx, job)
}

type lineWriter struct {
	each    func(line []byte)
	partial []byte
}

func (l *lineWriter) Write(chunk []byte) (int, error) {
	for piece := range bytes.Lines(chunk) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLineBytes-len(l.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.flush()
		}
	}
	return len(chunk), nil
}

// flush hands on a last line that has no end.
func (l *lineWriter) flush() {
	if len(l.partial) > 0 {
		l.each(l.partial)
	}
	l.partial = l.partial[:0]
}

// A Log keeps the start and the end of a text.
type Log struct {
	head, tail []byte
	cut        bool
}

// Add appends to the text.
func (l *Log) Add(text []byte) {
	n := min(len(text), logHead-len(l.head))
	l.head, l.tail = append(l.head, text[:n]...), append(l.tail, text[n:]...)
	if len(l.tail) > 2*logTail {
		l.tail, l.cut = l.tail[:copy(l.tail, l.tail[len(l.tail)-logTail:])], true
	}
}

// Bytes returns the text, with a note where some is left out. It is never nil.
func (l *Log) Bytes() []byte {
	text := append([]byte{}, l.head...)
	if l.cut {
		text = append(text, "\n[more is left out]\n"...)
	}
	return append(text, l.tail...)
}
