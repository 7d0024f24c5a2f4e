package golang

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"mutbox/internal/fault"
	"mutbox/internal/project"
)

// goModules knows which modules the go command builds. Below a go.work it refuses those that are not listed.
type goModules struct {
	tree *project.Tree
	off  bool
	// used holds the module folders of each go.work, and nil for one that cannot be read.
	used map[string]map[string]bool
}

func newGoModules(t *project.Tree, options *project.Options) *goModules {
	work, _ := passedVariable(options, "GOWORK")
	return &goModules{tree: t, off: work == "off", used: map[string]map[string]bool{}}
}

func (m *goModules) builds(name string) bool {
	module, inModule := m.nearest(path.Dir(name), "go.mod")
	workspace, inWorkspace := m.nearest(module, "go.work")
	if m.off || !inModule || !inWorkspace {
		return true
	}
	used, known := m.used[workspace]
	if !known {
		used = m.read(workspace)
		m.used[workspace] = used
	}
	return used == nil || used[module]
}

// nearest returns the first folder from dir upwards that holds a file.
func (m *goModules) nearest(dir, file string) (string, bool) {
	for !m.tree.Has(path.Join(dir, file)) {
		if dir == "." {
			return dir, false
		}
		dir = path.Dir(dir)
	}
	return dir, true
}

func (m *goModules) read(workspace string) map[string]bool {
	name := path.Join(workspace, "go.work")
	text, err := project.ReadText(m.tree.Root, name)
	var work *modfile.WorkFile
	if err == nil {
		work, err = modfile.ParseWork(name, []byte(text), nil)
	}
	if err != nil {
		first, _, _ := strings.Cut(fault.Cause(err).Error(), "\n")
		m.tree.Notice("%s is not used to find the code: %s", name, first)
		return nil
	}
	used := map[string]bool{}
	for _, use := range work.Use {
		dir := path.Join(m.tree.Root, workspace, use.Path)
		if path.IsAbs(use.Path) {
			dir = use.Path
		}
		if rest, inside := strings.CutPrefix(path.Clean(dir)+"/", m.tree.Root+"/"); inside {
			used[path.Clean(rest)] = true
		}
	}
	return used
}
