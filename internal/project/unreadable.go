package project

import (
	"maps"
	"path"

	"mutbox/mutators"
)

// anyFile stands for the files of a folder that cannot be listed.
const anyFile = "*"

// leaveOut tells of a file or folder that cannot be read. Unless git ignores it, it is remembered under standIn.
func (w walker) leaveOut(name, standIn string, isSource bool, cause error) {
	w.tree.Notice("%s is left out of the snapshot: %v", name, cause)
	if isSource {
		w.tree.unreadable[standIn] = cause
	}
}

// addUnreadable lists among the source files the code that cannot be read. The usual rules then decide whether it is in
// scope, and so whether it is recorded as unjudged. A folder may hold code with any extension that the project's code has.
func (t *Tree) addUnreadable() {
	extensions := map[string]bool{}
	for _, name := range t.SourceFiles {
		if _, isCode := mutators.LanguageOf(name); isCode {
			extensions[path.Ext(name)] = true
		}
	}
	for name, cause := range maps.Clone(t.unreadable) {
		if path.Base(name) == anyFile {
			for extension := range extensions {
				t.unreadable[name+extension] = cause
			}
		}
	}
	for name := range t.unreadable {
		if _, isCode := mutators.LanguageOf(name); isCode {
			t.SourceFiles = append(t.SourceFiles, name)
		}
	}
}
