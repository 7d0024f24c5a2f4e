package gotest

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
	"mutbox/internal/project"
)

// describeFiles tells which package each file belongs to, so that the users of a constant can be found.
func describeFiles(tree *project.Tree, names []string) (files []goswitch.ProjectFile) {
	hasAssembly, modules := map[string]bool{}, map[string]string{}
	for _, name := range tree.Files {
		if path.Ext(name) == ".s" {
			hasAssembly[path.Dir(name)] = true
		}
	}
	for _, name := range names {
		dir := tree.Nearest(path.Dir(name), "go.mod")
		if _, seen := modules[dir]; !seen {
			modules[dir] = modfile.ModulePath([]byte(tree.Text(dir, "go.mod")))
		}
		files = append(files, goswitch.ProjectFile{
			Path: name, Text: tree.Text(name), HasAssembly: hasAssembly[path.Dir(name)],
			ImportPath: path.Join(modules[dir], strings.TrimPrefix(path.Dir(name)+"/", dir+"/")),
			Runtime:    modules[dir] + "/" + goswitch.Folder,
		})
	}
	return files
}

// usersOf serves lang.Units.Users. A variable that can be switched keeps its type, so no other code can stop compiling.
func (r *Runner) usersOf(m *model.Mutant) (users lang.Users) {
	found := r.Switches.Switch(m.ID)
	users.Unknown = found.Number == 0 && m.Function == ""
	for file, function := range found.Users() {
		if strings.HasSuffix(file, "_test.go") {
			users.InTests = true
		} else if function != nil {
			users.Functions = append(users.Functions, qualifiedName(function))
		}
	}
	return users
}

// unswitchForDependencies finds the packages that a dependency imports in turn. It would keep their constants as they are.
func (s *session) unswitchForDependencies() error {
	if !s.Switches.HasExportedConstants() {
		return nil
	}
	const format = `-f={{if and .Module (not .Module.Main)}}{{range .Imports}}imports {{.}}{{"\n"}}{{end}}{{end}}`
	imported := map[string]bool{}
	listed, err := s.tool(slices.Concat([]string{"go", "list", "-deps", "-test", format}, s.Call.BuildFlags, s.Call.Packages), nil, func(line []byte) {
		if fields := strings.Fields(string(line)); len(fields) > 1 && fields[0] == "imports" {
			imported[fields[1]] = true
		}
	})
	s.Switches.UnswitchExports(func(importPath string) bool { return imported[importPath] || listed.Kind != model.Passed })
	return err
}
