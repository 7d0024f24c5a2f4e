package golang

import (
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"

	"mutbox/internal/around"
	"mutbox/internal/project"
)

var neighbours = around.Rules{Manifests: project.Names{"go.mod", "go.work"}, Read: readNeighbours}

// readNeighbours takes the modules that replace and use name by their folders, and the workspace that lists this module.
func readNeighbours(s *around.Search, folder string) {
	for _, name := range []string{"go.mod", "go.work"} {
		for _, module := range localModules(name, s.Text(folder, name)) {
			s.Package(folder, module, "go.mod")
		}
	}
	for _, above := range s.Above(folder) {
		isThis := func(module string) bool { return module == folder || filepath.Join(above, module) == folder }
		if slices.ContainsFunc(localModules("go.work", s.Text(above, "go.work")), isThis) {
			s.Tracked(above, "go.work")
			s.Tracked(above, "go.work.sum")
		}
	}
}

// localModules reads the syntax only, so that a directive from a newer Go hides nothing.
func localModules(name, text string) (folders []string) {
	file, err := modfile.ParseLax(name, []byte(text), nil)
	if err != nil {
		return nil // go itself will say what is wrong
	}
	add := func(verb string, words []string) {
		if len(words) == 0 {
			return
		}
		last := unquoted(words[len(words)-1])
		if verb == "use" || verb == "replace" && modfile.IsDirectoryPath(last) {
			folders = append(folders, last)
		}
	}
	for _, statement := range file.Syntax.Stmt {
		switch statement := statement.(type) {
		case *modfile.Line:
			add(statement.Token[0], statement.Token[1:])
		case *modfile.LineBlock:
			for _, line := range statement.Line {
				add(statement.Token[0], line.Token)
			}
		}
	}
	return folders
}

func unquoted(word string) string {
	if plain, err := strconv.Unquote(word); err == nil {
		return plain
	}
	return word
}
