package golang

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"mutbox/internal/project"
)

// usedModules returns the module folders that the go.work in dir lists, as they are written there.
func usedModules(t *project.Tree, dir string) (modules []string, err error) {
	name := path.Join(dir, "go.work")
	text, err := project.ReadText(t.Root, name)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(name, []byte(text), nil)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return nil, errors.New(first)
	}
	for _, use := range work.Use {
		modules = append(modules, path.Clean(use.Path))
	}
	return modules, nil
}

// builtByWorkspace returns a test for the files that the go command builds. Below a go.work it refuses the modules that are not listed.
func builtByWorkspace(t *project.Tree, options *project.Options) func(name string) bool {
	work, _ := passedVariable(options, "GOWORK")
	used, broken := map[string][]string{}, map[string]error{}
	return func(name string) bool {
		module := t.Nearest(path.Dir(name), "go.mod")
		top := t.Nearest(module, "go.work")
		if work == "off" || module == "" || top == "" {
			return true
		}
		if _, isRead := used[top]; !isRead {
			if used[top], broken[top] = usedModules(t, top); broken[top] != nil {
				t.NoticeUnusable(path.Join(top, "go.work"), broken[top])
			}
		}
		absolute := path.Join(t.Root, module)
		return broken[top] != nil || slices.ContainsFunc(used[top], func(dir string) bool {
			return dir == absolute || !path.IsAbs(dir) && path.Join(t.Root, top, dir) == absolute
		})
	}
}
