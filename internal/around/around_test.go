package around_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/images"
	"mutbox/internal/around"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

// find plants files, and searches around the folder app. With commands, the files lie in a repository.
func find(t *testing.T, files map[string]string, commands string) (*around.Search, string) {
	t.Helper()
	repository := testkit.NewRepository(t)
	for name, content := range files {
		repository.Write(name, content)
	}
	repository.Shell(commands)
	tree, err := all.Scan(&project.Options{Root: filepath.Join(repository.Root, "app")})
	testkit.Must(t, err)
	rules := all.Collect(func(info lang.Info) []around.Rules { return []around.Rules{info.Neighbours} })
	return around.Find(tree, rules, lang.Layouts(all.Languages)), repository.Root
}

const noRepository, allTracked = "rm -rf .git", "git add -A"

func wantFiles(t *testing.T, s *around.Search, top, want string) {
	t.Helper()
	if got := strings.ReplaceAll(strings.Join(s.Files(), " "), top+"/", ""); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAManifestBringsAPackageAndNoOtherFolder(t *testing.T) {
	for _, c := range []struct{ manifest, text, mark string }{
		{"Cargo.toml", "[target.'cfg(unix)'.dev-dependencies]\nlib = { path = '../lib' }", "Cargo.toml"},
		{"Cargo.toml", "[patch.crates-io.lib]\npath = '../lib'", "Cargo.toml"},
		{"go.mod", "module a\nreplace (\n\tb v1.0.0 => ../lib\n)", "go.mod"},
		{"go.work", "go 1.22\nuse \"../lib\"", "go.mod"},
		{"Gemfile", `gem "lib", path: "../lib"`, "lib.gemspec"},
		{"Gemfile", `gem "lib", :path => "../lib"`, "lib.gemspec"},
		{"package.json", `{"devDependencies": {"lib": "file:../lib"}}`, "package.json"},
		{"pyproject.toml", "[tool.uv.sources]\nlib = { path = '../lib', editable = true }", "pyproject.toml"},
		{"requirements-dev.txt", "six\n-e ../lib[fast]\n", "setup.py"},
	} {
		s, top := find(t, map[string]string{"app/" + c.manifest: c.text, "lib/" + c.mark: "", "other/" + c.mark: ""}, noRepository)
		wantFiles(t, s, top, "lib/"+c.mark)

		s, top = find(t, map[string]string{"app/" + c.manifest: c.text, "lib/diary.txt": ""}, noRepository)
		wantFiles(t, s, top, "")
		testkit.WantNotices(t, s.Notices, "it is no package")
	}
}

func TestANeighbourBringsItsOwn(t *testing.T) {
	s, top := find(t, map[string]string{
		"app/Cargo.toml":       "[dependencies]\na = { path = '../kit/a' }",
		"kit/a/Cargo.toml":     "[package]\nversion.workspace = true\n[dependencies]\nb = { path = '../../b' }",
		"kit/Cargo.toml":       "[workspace]",
		"b/Cargo.toml":         "[dev-dependencies]\napp = { path = '../app' }",
		"unrelated/Cargo.toml": "",
	}, noRepository)
	wantFiles(t, s, top, "b/Cargo.toml kit/Cargo.toml kit/a/Cargo.toml")
	testkit.WantNames(t, s.Places(), "../b ../kit")
}

func TestOnlyTrackedFilesComeAlongByAMention(t *testing.T) {
	files := map[string]string{
		"app/tsconfig.json": `{"extends": "../config/base", "a": "../notes.txt", "b": "../"}`,
		"config/base.json":  `{"extends": "./strict.json"}`, "config/strict.json": "{}", "config/other.json": "{}",
		"notes.txt": "", "LICENSE": "", "unnamed.txt": "",
	}
	const link = "ln -s ../LICENSE app/LICENSE; "
	s, top := find(t, files, link+allTracked+"; git rm -q --cached notes.txt")
	wantFiles(t, s, top, "LICENSE config/base.json config/strict.json")

	s, top = find(t, files, link+noRepository)
	wantFiles(t, s, top, "")
	// A repository that tracks nothing of the project is someone else's.
	s, top = find(t, files, link+"git add config LICENSE")
	wantFiles(t, s, top, "")
}

func TestSecretsAndHistoryStayOut(t *testing.T) {
	s, top := find(t, map[string]string{
		"app/go.mod": "module a\nreplace b => ../lib", "lib/go.mod": "", "lib/.env": "KEY=swordfish", "lib/deploy.key": "swordfish",
		"lib/.npmrc": "_authToken=swordfish", "lib/.ssh/work": "swordfish", "lib/.git/config": "", "lib/settings.json": "{}", "lib/test.pem": "sample",
	}, "git add app lib/go.mod lib/test.pem lib/.env")
	wantFiles(t, s, top, "lib/go.mod lib/settings.json lib/test.pem")
}

func TestNoManifestBringsAHomeFolder(t *testing.T) {
	home := testkit.Plant(t, "go.mod .tool/go.mod diary.txt", nil)
	t.Setenv("HOME", home)
	for name, why := range map[string]string{home: "a home folder", "../link": "a home folder", home + "/.tool": "a hidden folder"} {
		s, top := find(t, map[string]string{"app/go.mod": "module a\nreplace b => " + name}, noRepository+"; ln -s "+home+" link")
		wantFiles(t, s, top, "")
		testkit.WantNotices(t, s.Notices, why)
	}
}

func TestTheCopyMakesRoomForWhatIsMountedInIt(t *testing.T) {
	s, top := find(t, map[string]string{"go.mod": "module b", "app/go.mod": "module a\nreplace b => ../", "app/a.go": ""}, allTracked)
	copied, err := s.CopyTo(t.TempDir())
	testkit.Must(t, err)
	mounts, err := copied.Mounts([]images.Mount{{Source: t.TempDir(), Target: top + "/data"}})
	if err != nil || len(mounts) != 1 || mounts[0].Target != top {
		t.Fatalf("got %v, %v", mounts, err)
	}
	for _, folder := range []string{"app", "data"} {
		if entries, err := os.ReadDir(filepath.Join(mounts[0].Source, folder)); err != nil || len(entries) > 0 {
			t.Errorf("%s is no empty folder: %v, %v", folder, entries, err)
		}
	}

	testkit.Must(t, os.WriteFile(filepath.Join(top, "go.mod"), []byte("module c"), 0o600))
	if edited, err := s.CopyTo(t.TempDir()); err != nil || edited.Digest == copied.Digest {
		t.Errorf("an edit leaves the digest as it was (%v)", err)
	}
}

func TestAnInstallationGetsTheNeighboursManifests(t *testing.T) {
	s, _ := find(t, map[string]string{"app/go.mod": "module a\nreplace b => ../lib", "lib/go.mod": "module b", "lib/b.go": ""}, noRepository)
	options := &project.Options{Root: s.Root}
	tree, err := all.Scan(options)
	testkit.Must(t, err)
	tree.Around = s
	recipe, err := (&lang.Suite{Project: &lang.Project{Options: options, Tree: tree}, Language: all.Of("a.go")}).Recipe()
	if err != nil || recipe.Args[0] != "app" || len(recipe.Files) != 2 || string(recipe.Files["lib/go.mod"]) != "module b" || recipe.Files["app/go.mod"] == nil {
		t.Errorf("got %q in %q, %v", recipe.Files, recipe.Args, err)
	}
}
