// Package pyshim holds the Python package that switches mutants and reports on the tests of pytest and unittest, and speaks its protocol.
// The Python code is in mutbox_shim. launch.go says how to load it, and package internal/lang/shim has its protocol.
package pyshim

import (
	"bytes"
	"embed"
	"fmt"
	"path"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/mutators"
)

//go:embed sitecustomize.py mutbox_shim/*.py mutbox_shim/*/*.py
var sources embed.FS

// Folders of the overlay. switchDir loads the shim with the interpreter, which a plain run of pytest does without.
const (
	packageDir = "python"
	switchDir  = "switch"
)

// shardDigits of an ID name the file that lists the mutant, so that a process reads only a small part of a long list.
const shardDigits = 2

// Overlay returns the shim and its list of mutants, by path. The shim knows each file by its index in files.
func Overlay(files []project.Target) map[string][]byte {
	overlay := map[string][]byte{"files": {}}
	for name, text := range lang.Embedded(sources) {
		folder := packageDir
		if name == "sitecustomize.py" {
			folder = switchDir
		}
		overlay[path.Join(folder, name)] = text
	}
	for index, file := range files {
		overlay["files"] = append(append(overlay["files"], file.Source.Path...), 0)
		original := file.Source.Apply()
		for _, mutant := range file.Mutants {
			shard := "mutants/" + mutant.ID[:shardDigits]
			if overlay[shard] == nil {
				overlay[shard] = []byte{'\n'}
			}
			start, end, replacement := byteEdit(file.Source, original, mutant)
			overlay[shard] = fmt.Appendf(overlay[shard], "%s\t%d\t%d\t%d\t%x\n", mutant.ID, index, start, end, replacement)
		}
	}
	return overlay
}

// byteEdit gives a mutant in the file's own encoding, so that the shim needs no codec.
func byteEdit(source *mutators.Source, original []byte, mutant mutators.Mutant) (start, end int, replacement []byte) {
	mark := len(original) - len(source.Text)
	if string(original) == source.Text && isASCII(mutant.Replacement) || bytes.HasPrefix(original, []byte("\ufeff")) {
		return mark + mutant.Start, mark + mutant.End, []byte(mutant.Replacement)
	}
	mutated := source.Apply(mutant)
	for start < min(len(original), len(mutated)) && original[start] == mutated[start] {
		start++
	}
	end, mutatedEnd := len(original), len(mutated)
	for min(end, mutatedEnd) > start && original[end-1] == mutated[mutatedEnd-1] {
		end, mutatedEnd = end-1, mutatedEnd-1
	}
	return start, end, mutated[start:mutatedEnd]
}

func isASCII(text string) bool {
	return bytes.IndexFunc([]byte(text), func(r rune) bool { return r > 0x7f }) < 0
}
