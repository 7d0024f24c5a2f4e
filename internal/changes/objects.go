package changes

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxObjectSize bounds a commit, a tree or the old text of a file.
const maxObjectSize = 64 << 20

// An objectID is an object's hash, in lower-case hexadecimal.
type objectID string

// An object is a commit, a tree, a blob or a tag.
type object struct {
	kind    string
	content []byte
}

var errMissing = errors.New("it is not in the repository")

// An objectStore reads loose and packed objects. go-git's finds only the packs named pack-*, and only SHA-1 objects.
type objectStore struct {
	// folders are the repository's own, and then its alternates.
	folders []string
	packs   []*pack
	// unread is why some pack could not be opened. It matters only if an object is missing.
	unread error
}

func openObjects(folder string, hashSize int) *objectStore {
	s := &objectStore{}
	const maxFolders = 100
	for queue := []string{folder}; len(queue) > 0 && len(s.folders) < maxFolders; queue = queue[1:] {
		folder, err := filepath.EvalSymlinks(queue[0])
		if err != nil || slices.Contains(s.folders, folder) {
			continue
		}
		s.folders, queue = append(s.folders, folder), append(queue, alternatesOf(folder)...)
		// Each pack keeps its own index, so a multi-pack index need not be read.
		for _, name := range namesIn(filepath.Join(folder, "pack")) {
			if stem, isIndex := strings.CutSuffix(name, ".idx"); !isIndex {
				continue
			} else if p, err := openPack(filepath.Join(folder, "pack", stem), hashSize); err == nil {
				s.packs = append(s.packs, p)
			} else if !errors.Is(err, fs.ErrNotExist) {
				s.unread = fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return s
}

// alternatesOf returns the folders from which one borrows objects.
func alternatesOf(folder string) (others []string) {
	text, _ := readRegular(filepath.Join(folder, "info", "alternates")) // Most repositories have none.
	for _, line := range linesOf(string(text)) {
		if unquoted, err := strconv.Unquote(line); err == nil {
			line = unquoted
		}
		if !strings.HasPrefix(line, "#") {
			others = append(others, from(folder, line))
		}
	}
	return others
}

func (s *objectStore) read(id objectID) (object, error) {
	failure := s.unread
	for _, p := range s.packs {
		if found, err := p.read(id); err == nil {
			return found, nil
		} else if !errors.Is(err, errMissing) {
			failure = err
		}
	}
	for _, folder := range s.folders {
		if found, err := readLoose(filepath.Join(folder, string(id[:2]), string(id[2:]))); err == nil {
			return found, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	if failure == nil {
		failure = errMissing
	}
	return object{}, fmt.Errorf("object %.12s: %w", id, failure)
}

// startingWith returns the objects that a short hash may stand for.
func (s *objectStore) startingWith(prefix string) (ids []objectID) {
	for _, p := range s.packs {
		ids = append(ids, p.startingWith(prefix)...)
	}
	for _, folder := range s.folders {
		for _, rest := range namesIn(filepath.Join(folder, prefix[:2])) {
			if strings.HasPrefix(rest, prefix[2:]) {
				ids = append(ids, objectID(prefix[:2]+rest))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func readLoose(name string) (object, error) {
	file, err := openRegular(name)
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	inflated, err := zlib.NewReader(file)
	if err != nil {
		return object{}, err
	}
	in := bufio.NewReader(inflated)
	header, err := in.ReadSlice(0)
	kind, digits, _ := strings.Cut(strings.TrimSuffix(string(header), "\x00"), " ")
	size, notNumber := strconv.Atoi(digits)
	if err != nil || notNumber != nil {
		return object{}, errDamaged
	}
	content, err := readExactly(in, size)
	return object{kind, content}, err
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxObjectSize>>20)

// readExactly reads to the end, where zlib checks its sum.
func readExactly(in io.Reader, size int) ([]byte, error) {
	if size > maxObjectSize {
		return nil, errTooLarge
	}
	content, err := io.ReadAll(io.LimitReader(in, int64(size)+1))
	if err != nil || len(content) != size {
		return nil, errDamaged
	}
	return content, nil
}

// namesIn lists a folder, which need not exist.
func namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
