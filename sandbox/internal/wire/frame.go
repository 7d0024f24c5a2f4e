// Package wire is the protocol between the host and a supervisor: frames of bounded size over a pair of streams.
//
// The host sends Setup, then the snapshot as Data frames, and gets Ready. After that it sends one Job at a time and
// gets a Result for each. Failure may come in place of either answer, and is the supervisor's last frame.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A Kind says what a frame holds.
type Kind byte

// The kinds of frame. An empty Data or Stdin frame ends its stream.
const (
	KindSetup Kind = iota + 1
	KindData
	KindJob
	KindStdin
	KindReady
	KindWantStdin // asks for one Stdin frame, so a job that never reads cannot block the protocol
	KindStdout
	KindStderr
	KindOutput
	KindReport
	KindResult
	KindFailure
	KindProgress
	KindOpened // has paths of the copy, with a zero byte between them
)

// The limits of the protocol, in bytes.
const (
	MaxChunk   = 256 << 10
	MaxOutput  = 1 << 20
	MaxJob     = 256 << 20
	MaxReport  = 256 << 20
	maxMessage = 1 << 20
	headerSize = 5
)

// MaxOpened is how many paths fit into one frame, even at the kernel's limit of 4,096 bytes each.
const MaxOpened = 250

var maxSize = map[Kind]int{
	KindSetup: maxMessage, KindReady: maxMessage, KindResult: maxMessage, KindFailure: maxMessage, KindProgress: maxMessage, KindOpened: maxMessage,
	KindData: MaxChunk, KindStdin: MaxChunk, KindStdout: MaxChunk, KindStderr: MaxChunk,
	KindWantStdin: 0, KindJob: MaxJob, KindOutput: MaxOutput, KindReport: MaxReport,
}

// ErrTooLarge marks a frame that is over the limit of its kind.
var ErrTooLarge = errors.New("message is too large")

// A Frame is one message.
type Frame struct {
	Kind Kind
	Body []byte
}

// Encode makes a frame of one of this package's message types.
func Encode[M Setup | Ready | Progress | Result](kind Kind, message M) Frame {
	body, _ := json.Marshal(message) // none of these types can fail to marshal
	return Frame{kind, body}
}

// Decode reads the message in a frame.
func Decode[M Setup | Ready | Progress | Result](f Frame) (M, error) {
	var message M
	err := json.Unmarshal(f.Body, &message)
	return message, err
}

// EncodeJob uses gob, because JSON would mangle arguments and paths that are not UTF-8. The supervisor's answers
// stay JSON, because gob is not safe for untrusted input.
func EncodeJob(job Job) Frame {
	var body bytes.Buffer
	_ = gob.NewEncoder(&body).Encode(job) // a Job cannot fail to encode
	return Frame{KindJob, body.Bytes()}
}

// DecodeJob reads the job in a frame.
func DecodeJob(f Frame) (job Job, err error) {
	err = gob.NewDecoder(bytes.NewReader(f.Body)).Decode(&job)
	return job, err
}

func checkSize(kind Kind, size int64) error {
	limit, known := maxSize[kind]
	if !known {
		return fmt.Errorf("unknown kind of message %d", kind)
	}
	if size > int64(limit) {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
	}
	return nil
}

// A Conn is one end of the protocol. Many goroutines may send, and one may receive.
type Conn struct {
	in      *bufio.Reader
	sending sync.Mutex
	out     *bufio.Writer
}

// NewConn speaks the protocol over the two streams.
func NewConn(in io.Reader, out io.Writer) *Conn {
	return &Conn{in: bufio.NewReaderSize(in, 64<<10), out: bufio.NewWriterSize(out, 64<<10)}
}

// Send writes all the frames together, or none if one is too large.
func (c *Conn) Send(frames ...Frame) error {
	for _, f := range frames {
		if err := checkSize(f.Kind, int64(len(f.Body))); err != nil {
			return err
		}
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	for _, f := range frames {
		// A bufio.Writer keeps its first error for Flush.
		_, _ = c.out.Write(binary.LittleEndian.AppendUint32([]byte{byte(f.Kind)}, uint32(len(f.Body))))
		_, _ = c.out.Write(f.Body)
	}
	return c.out.Flush()
}

// Receive reads the next frame. It returns io.EOF only between frames.
func (c *Conn) Receive() (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(c.in, header[:]); err != nil {
		return Frame{}, err
	}
	kind, size := Kind(header[0]), int64(binary.LittleEndian.Uint32(header[1:]))
	if err := checkSize(kind, size); err != nil {
		return Frame{}, err
	}
	// Memory grows with what arrives, not with what the header claims.
	body := bytes.NewBuffer(make([]byte, 0, min(size, MaxChunk)+bytes.MinRead))
	if _, err := io.CopyN(body, c.in, size); errors.Is(err, io.EOF) {
		return Frame{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return Frame{}, err
	}
	return Frame{kind, body.Bytes()}, nil
}
