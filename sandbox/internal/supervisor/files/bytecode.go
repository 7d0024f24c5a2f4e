package files

import (
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Python's bytecode is the only thing that one job leaves to the next, because Python checks it against its source, and a
// laid or restored file gets a new time. Other caches in its folders, such as numba's, can hold what a mutant compiled.

// bytecodeName matches the names that Python and pytest give. Any other is from an import hook, which may be mutated.
var bytecodeName = regexp.MustCompile(`^([^.]+)\.[a-z]+-?\d+(\.opt-[12]|-pytest-\d[\w.+]*)?\.pyc$`)

// isBytecodeFolder reports whether a path is one of the folders that Config.Keep names.
func (t *Tree) isBytecodeFolder(name string) bool {
	if !slices.Contains(t.config.Keep, path.Base(name)) {
		return false
	}
	area, _, steps := t.locate(name)
	return len(steps) > 0 && !slices.Contains(t.config.Scratch, area)
}

// isKept reports whether a file is the bytecode of a source in the model. A generated source may come back with other
// content, and the same size and time.
func (t *Tree) isKept(name string, found fs.FileInfo) bool {
	folder := path.Dir(name)
	if !found.Mode().IsRegular() || !t.isBytecodeFolder(folder) {
		return false
	}
	match := bytecodeName.FindStringSubmatch(path.Base(name))
	return match != nil && t.Has(path.Join(path.Dir(folder), match[1]+".py")) && isChecked(name)
}

// isChecked is false for bytecode whose header tells Python not to look at the source (PEP 552).
func isChecked(name string) bool {
	const flagsAt, uncheckedHash = 4, 0b01
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var header [flagsAt + 1]byte
	_, err = io.ReadFull(file, header[:])
	return err == nil && header[flagsAt] != uncheckedHash
}

// forgetBytecode removes what Config.BytecodeMirror holds for a path that is not in the model.
func (t *Tree) forgetBytecode(name string) {
	if t.config.BytecodeMirror == "" || len(t.config.Keep) == 0 {
		return
	}
	// Jobs can write there, so no symlink may lead out.
	cache, err := os.OpenRoot(path.Dir(t.config.BytecodeMirror))
	if err != nil {
		return
	}
	defer func() { _ = cache.Close() }()
	mirrored := path.Join(path.Base(t.config.BytecodeMirror), name)
	stem, isSource := strings.CutSuffix(path.Base(name), ".py")
	if !isSource {
		_ = cache.RemoveAll(mirrored) // most paths have nothing there
		return
	}
	folder, err := cache.OpenRoot(path.Dir(mirrored))
	if err != nil {
		return
	}
	defer func() { _ = folder.Close() }()
	entries, _ := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stem+".") {
			_ = folder.Remove(entry.Name())
		}
	}
}
