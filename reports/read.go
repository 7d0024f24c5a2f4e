package reports

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mutbox/internal/fault"
)

// Limits on a report that is read back.
const (
	// MaxReportBytes bounds the whole report, both packed and unpacked.
	MaxReportBytes = 512 << 20
	// MaxValueBytes bounds the JSON of one source, one mutant, one test or the run's own record.
	MaxValueBytes = 32 << 20
	// MaxEntries bounds the mutants, tests and files together.
	MaxEntries = 2_000_000
	// MaxPathBytes bounds a file's name, which is printed again for each of its mutants.
	MaxPathBytes = 4096
	// maxWindowBytes is the largest zstd window that the zstd command itself accepts by default.
	maxWindowBytes = 128 << 20
)

type limits struct {
	report, value int64
	entries       int
}

var zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// Read reads a report in the Stryker schema, from any tool, packed with zstd or not.
// Fields that Report does not have are dropped. A bad or oversized report is a refusal.
func Read(r io.Reader) (*Report, error) {
	return read(r, limits{MaxReportBytes, MaxValueBytes, MaxEntries})
}

func read(r io.Reader, most limits) (*Report, error) {
	report, err := unpackAndDecode(r, most)
	if err == nil {
		return report, nil
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, fault.Refuse("the report is packed with a zstd window of over %d MiB", maxWindowBytes>>20).
			WithHint("unpack it first, with zstd -d --long=31")
	}
	if fault.IsRefusal(err) {
		return nil, fault.Refuse("the report is too large: %w", err).WithHint("make it over fewer files")
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is empty or cut short")
	}
	// The decoder's message names Go types, and does not say what is wrong with 1.0 or "1".
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.Int {
		place := strings.TrimSuffix(err.Error(), wrong.Error())
		err = fmt.Errorf("%s%s is a JSON %.40s, and must be a whole number in plain digits", place, wrong.Field, wrong.Value)
	}
	return nil, fault.Refuse("the report is not valid: %w", err).
		WithHint("it must be JSON in the mutation-testing-report-schema, as mutbox run --report json writes")
}

func unpackAndDecode(r io.Reader, most limits) (*Report, error) {
	text, release, err := unpack(&cappedReader{from: r, most: most})
	if err != nil {
		return nil, err
	}
	defer release()
	input := &cappedReader{from: text, most: most}
	d := &decoder{Decoder: json.NewDecoder(input), most: most}
	input.consumed = d.InputOffset
	return d.report()
}

// unpack returns a file's text as UTF-8, whether or not it is packed with zstd or has a byte order mark.
func unpack(file io.Reader) (text io.Reader, release func(), err error) {
	buffered := bufio.NewReader(file)
	text, release = buffered, func() {}
	if magic, _ := buffered.Peek(len(zstdMagic)); bytes.Equal(magic, zstdMagic) {
		unpacker, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return nil, nil, err
		}
		text, release = unpacker, unpacker.Close
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), release, nil
}

// A cappedReader returns a refusal at the limits. With io.LimitReader, a large report would look like one cut short.
type cappedReader struct {
	from     io.Reader
	most     limits
	count    int64
	consumed func() int64 // where the JSON value that is being read began
}

func (c *cappedReader) Read(p []byte) (int, error) {
	room := c.most.report - c.count
	if room < 0 {
		return 0, fault.Refuse("it has over %d MiB", c.most.report>>20)
	}
	if c.consumed != nil {
		room = min(room, c.most.value-(c.count-c.consumed()))
		if room < 0 {
			return 0, fault.Refuse("one value has over %d MiB", c.most.value>>20)
		}
	}
	// Fill the buffer, because json.Decoder scans pending white space again after each read.
	p = p[:min(int64(len(p)), room+1)]
	filled := 0
	var err error
	for filled < len(p) && err == nil {
		var n int
		n, err = c.from.Read(p[filled:])
		filled += n
	}
	c.count += int64(filled)
	return filled, err
}
