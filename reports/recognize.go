package reports

import (
	"bufio"
	"bytes"
	"io"
	"regexp"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headBytes is how much of a file is searched for the mark of a format.
const headBytes = 16 << 10

// formatMarks match the start of a report in each format but JSON, also after a formatter has been over it.
var formatMarks = regexp.MustCompile(`(?is)\A\s*(` +
	`# Mutation report\s+\*\*` +
	`|<!doctype html>.*<title>\s*Mutation report\s*</title>` +
	`|<\?xml[^>]*>\s*<testsuites name="mutbox"` +
	`|\{\s*"\$schema":\s*"[^"]*sarif[^"]*",\s*"runs"` +
	`)`)

// IsReport reports whether a file holds a report in one of the Formats, packed or not. JSON may be any tool's.
func IsReport(file io.ReadSeeker) bool {
	if _, err := Read(file); err == nil {
		return true
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return false
	}
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(len(zstdMagic)); bytes.Equal(magic, zstdMagic) {
		unpacker, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
		if err != nil {
			return false
		}
		defer unpacker.Close()
		text = unpacker
	}
	head, _ := io.ReadAll(io.LimitReader(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), headBytes))
	return formatMarks.Match(head)
}
