package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCwdIsAFolderInsideTheProject(t *testing.T) {
	s := newSite(t)
	s.write("project/packages/web/index.js", "")
	s.write("outside/index.js", "")
	s.check(os.Symlink("../outside", filepath.Join(s.root, "away")))
	s.check(os.Symlink("packages/web", filepath.Join(s.root, "web")))
	for given, want := range map[string]string{"packages/web/": "packages/web", "web": "packages/web", s.root + "/src": "src", ".": "", "src/..": ""} {
		s.equal(s.load(flags{"cwd": {given}}).Cwd, want)
	}
	for given, want := range map[string]string{
		"..": "outside the project", "../outside": "outside the project", "away": "outside the project",
		"src/a.py": "is not a folder", "missing": "no such file",
	} {
		s.refuses(flags{"cwd": {given}}, want)
	}
}

func TestAMemberOfAWorkspaceWidensToIt(t *testing.T) {
	const members = `{"workspaces": ["packages/*"]}`
	for name, c := range map[string]struct {
		files map[string]string
		given flags
		// root and cwd are for a start in project/packages/web.
		root, cwd string
	}{
		"npm":    {files: map[string]string{"package.json": members, "packages/web/package.json": "{}"}, cwd: "packages/web"},
		"pnpm":   {files: map[string]string{"pnpm-workspace.yaml": "packages:\n- packages/*", "packages/web/package.json": "{}"}, cwd: "packages/web"},
		"cargo":  {files: map[string]string{"Cargo.toml": "[workspace]\nmembers = []", "packages/web/Cargo.toml": "[package]"}, cwd: "packages/web"},
		"go":     {files: map[string]string{"go.work": "use ./packages/web", "packages/web/go.mod": "module web"}, cwd: "packages/web"},
		"nested": {files: map[string]string{"package.json": members, "packages/package.json": members, "packages/web/package.json": "{}"}, root: "packages", cwd: "web"},

		"a flag names the package": {
			files: map[string]string{"package.json": members, "packages/web/package.json": "{}"}, given: flags{"cwd": {"../../src"}}, cwd: "src",
		},
		"-C is exact":         {files: map[string]string{"package.json": members, "packages/web/package.json": "{}"}, given: flags{"C": {"."}}, root: "packages/web"},
		"no members":          {files: map[string]string{"package.json": "{}", "packages/web/package.json": "{}"}, root: "packages/web"},
		"another language":    {files: map[string]string{"package.json": members, "packages/web/go.mod": "module web"}, root: "packages/web"},
		"its own workspace":   {files: map[string]string{"Cargo.toml": "[workspace]", "packages/web/Cargo.toml": "[package]\n[workspace]"}, root: "packages/web"},
		"its own settings":    {files: map[string]string{"package.json": members, "packages/web/package.json": "{}", "packages/web/mutbox.toml": ""}, root: "packages/web"},
		"past the repository": {files: map[string]string{"../package.json": members, "packages/web/package.json": "{}"}, root: "packages/web"},
		"a commented table":   {files: map[string]string{"Cargo.toml": "[package]\n# [workspace]", "packages/web/Cargo.toml": "[package]"}, root: "packages/web"},
		"a byte order mark":   {files: map[string]string{"Cargo.toml": "\ufeff[workspace.package]", "packages/web/Cargo.toml": "[package]"}, cwd: "packages/web"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			for file, text := range c.files {
				s.write("project/"+file, text)
			}
			input := s.input(c.given)
			input.Cwd = filepath.Join(s.root, "packages/web")
			cfg, err := Load(input)
			s.check(err)
			s.equal([]string{cfg.Root, cfg.Cwd, cfg.Dir}, []string{filepath.Join(s.root, c.root), c.cwd, input.Cwd})
		})
	}
}
