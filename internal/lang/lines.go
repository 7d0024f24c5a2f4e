package lang

import "bytes"

const (
	maxLineBytes = 1 << 20
	// The start of a log says what ran, and its end what went wrong.
	logHead, logTail = 64 << 10, 192 << 10
)

// Lines hands streamed output on a line at a time, and cuts a line that is too long.
type Lines struct {
	Each    func(line []byte)
	partial []byte
}

func (l *Lines) Write(chunk []byte) (int, error) {
	for piece := range bytes.Lines(chunk) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLineBytes-len(l.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.Flush()
		}
	}
	return len(chunk), nil
}

// Flush hands on a last line that has no end.
func (l *Lines) Flush() {
	if len(l.partial) > 0 {
		l.Each(l.partial)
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

// Bytes is never nil.
func (l *Log) Bytes() []byte {
	text := append([]byte{}, l.head...)
	if l.cut {
		text = append(text, "\n[more is left out]\n"...)
	}
	return append(text, l.tail...)
}
