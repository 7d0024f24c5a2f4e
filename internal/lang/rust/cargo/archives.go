package cargo

import (
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"mutbox/sandbox"
)

// maxArchive bounds what one box may send to the host's disk.
const maxArchive = 4 << 30

// An archive is built code on its way from one box to others. The host never looks into it.
type archive struct {
	// file is compressed. It has no name, unless it is the cache's, and is closed by the garbage collector.
	file *os.File
	size int64
	// paths are those of the box that built it. Built code holds such paths, so it serves only boxes that have the same.
	paths sandbox.Paths
}

// Write drops all that comes after the limit or a failure, since an error would end the box.
func (a *archive) Write(chunk []byte) (int, error) {
	if a.size += int64(len(chunk)); a.size <= maxArchive {
		if _, err := a.file.Write(chunk); err != nil {
			a.size = maxArchive + 1
		}
	}
	return len(chunk), nil
}

func (a *archive) reader() io.Reader { return io.NewSectionReader(a.file, 0, a.size) }

// pack returns what an action of folders.sh prints, or nil if that fails. Each box then builds for itself.
func (s *session) pack(input []byte, args ...string) (*archive, error) {
	file, err := os.CreateTemp("", "mutbox-rust-")
	if err != nil || os.Remove(file.Name()) != nil {
		return nil, nil
	}
	packed := &archive{file: file, paths: s.box.Paths()}
	packer, err := zstd.NewWriter(packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	job := s.script("folders.sh", args...)
	job.Input, job.Stdout = input, packer
	result, err := s.box.Run(s.ctx, job)
	if err != nil || packer.Close() != nil || !succeeded(result) || packed.size > maxArchive {
		_ = file.Close() // nothing is read from it
		return nil, err
	}
	return packed, nil
}

// unpack hands an archive to an action of folders.sh, and reports whether that has worked.
func (s *session) unpack(packed *archive, args ...string) (bool, error) {
	if packed == nil || packed.paths != s.box.Paths() {
		return false, nil
	}
	unpacker, err := zstd.NewReader(packed.reader(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return false, err
	}
	job := s.script("folders.sh", args...)
	job.Stdin = unpacker
	result, err := s.box.Run(s.ctx, job)
	return err == nil && succeeded(result), err
}
