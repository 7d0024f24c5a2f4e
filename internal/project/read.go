package project

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/docker/go-units"

	"mutbox/mutators"
)

// MaxSettingsSize bounds a file that is read for its settings, such as pyproject.toml or a RECORD.
const MaxSettingsSize = 16 << 20

// ReadText reads a settings file that nobody vouches for, without its BOM.
// It follows no symlink out of dir and opens nothing but a regular file.
func ReadText(dir, name string) (string, error) {
	data, err := readFile(dir, name, MaxSettingsSize)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// ReadSource reads a source file by the same rules, byte for byte.
func ReadSource(dir, name string) ([]byte, error) { return readFile(dir, name, mutators.MaxFileSize) }

func readFile(dir, name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("larger than %s", units.BytesSize(float64(limit)))
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
