package lang

import (
	"context"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

// maxArchive bounds what one box may send to the host's disk.
const maxArchive = 4 << 30

// An Archive is built code on its way from one box to others. The host never looks into it.
type Archive struct {
	// File is compressed. It has no name, unless it is the cache's, and is closed by the garbage collector.
	File *os.File
	Size int64
	// Paths are those of the box that built it. Built code holds such paths, so it serves only boxes that have the same.
	Paths sandbox.Paths
}

// Write drops all that comes after the limit or a failure, since an error would end the box.
func (a *Archive) Write(chunk []byte) (int, error) {
	if a.Size += int64(len(chunk)); a.Size <= maxArchive {
		if _, err := a.File.Write(chunk); err != nil {
			a.Size = maxArchive + 1
		}
	}
	return len(chunk), nil
}

// Reader gives the compressed bytes from their start.
func (a *Archive) Reader() io.Reader { return io.NewSectionReader(a.File, 0, a.Size) }

// Pack returns what a job prints, or nil if it fails. Each box then builds for itself.
func Pack(ctx context.Context, box Box, job sandbox.Job) (*Archive, error) {
	file, err := os.CreateTemp("", "mutbox-build-")
	if err != nil || os.Remove(file.Name()) != nil {
		return nil, nil
	}
	packed := &Archive{File: file, Paths: box.Paths()}
	packer, err := zstd.NewWriter(packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	job.Stdout = packer
	result, err := box.Run(ctx, job)
	if err != nil || packer.Close() != nil || ByEnding(result).Kind != model.Passed || packed.Size > maxArchive {
		_ = file.Close() // nothing is read from it
		return nil, err
	}
	return packed, nil
}

// Unpack hands the archive, which may be nil, to a job. It reports whether that has worked.
func (a *Archive) Unpack(ctx context.Context, box Box, job sandbox.Job) (bool, error) {
	if a == nil || a.Paths != box.Paths() {
		return false, nil
	}
	unpacker, err := zstd.NewReader(a.Reader(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return false, err
	}
	job.Stdin = unpacker
	result, err := box.Run(ctx, job)
	return err == nil && ByEnding(result).Kind == model.Passed, err
}
