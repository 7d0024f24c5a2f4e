package all

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"mutbox/images"
	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/mutators"
)

type files = map[string]string

func plan(t *testing.T, language mutators.Language, given files, resave func(string) string) images.Recipe {
	t.Helper()
	recipe, err := planWith(t, &project.Options{}, language, given, resave)
	if err != nil {
		t.Fatal(err)
	}
	return recipe
}

func planWith(t *testing.T, options *project.Options, language mutators.Language, given files, resave func(string) string) (images.Recipe, error) {
	t.Helper()
	folder := fstest.MapFS{}
	options.Root = t.TempDir()
	for name, text := range given {
		folder[name] = &fstest.MapFile{Data: []byte(resave(text))}
	}
	if err := os.CopyFS(options.Root, folder); err != nil {
		t.Fatal(err)
	}
	tree, err := Scan(options)
	if err != nil {
		t.Fatal(err)
	}
	suite := lang.Suite{Project: &lang.Project{Options: options, Tree: tree}, Language: Languages[slices.IndexFunc(Languages, func(l lang.Language) bool { return l.Info().Runs(language) })]}
	return suite.Recipe()
}

func TestRecipesFollowTheProjectsFiles(t *testing.T) {
	const py, js, own = mutators.Python, mutators.JavaScript, "mutbox-requirements.txt"
	for name, c := range map[string]struct {
		language                 mutators.Language
		files                    files
		base, args, taken, needs string
	}{
		"bare": {py, files{"a.py": ""}, "python:3.13", "pip", own, "pytest"},
		"groups and extras": {py, files{"pyproject.toml": `[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "My_Shop"
requires-python = ">=3.9,<3.13"
dependencies = ["a>1"]
optional-dependencies = {tests = ["b", "my-shop[fast]"], fast = ["c"], docs = ["no"]}
[dependency-groups]
test = [{include-group = "base"}]
base = ["d", {include-group = "test"}]
dev = ["no"]
`}, "python:3.12", "pip", own, "a>1 b c d editables hatchling pytest"},
		"an extra with pytest": {py, files{"pyproject.toml": "[project]\nrequires-python = '~=3.11.0'\noptional-dependencies = {docs = ['no'], full = ['pytest>8', 'a']}"},
			"python:3.11", "pip", own, "a pytest pytest>8"},
		"one release": {js, files{"package.json": `{"engines": {"node": "18.19.0"}}`}, "node:18", ". unlocked", "package.json", ""},
		"a gemspec that reads": {mutators.Ruby, files{
			"a.gemspec": "File.read(File.expand_path('../NOTES', __FILE__))\nFile.foreach(\"#{name}.rb\")\ns.files = ['lib/b.rb']", "NOTES": "", "lib/a.rb": "", "lib/b.rb": "",
		}, "ruby:3.3", ". rake minitest", "NOTES a.gemspec lib/a.rb", ""},
		"setuptools": {py, files{
			".python-version": "# ours\n3.11.4\n", "setup.cfg": "[options]\ninstall_requires =\n  a\n  b\n[options.extras_require]\ndev = c\n",
			"setup.py": "setup(install_requires=[\n'e[x]', # it's 'no'\n], classifiers=['no'])",
		}, "python:3.11", "pip", own, "a b c e[x] pytest setuptools>=64 wheel"},
		"requirements": {py, files{
			"requirements.txt": "a\n", "requirements/tests.txt": "-r base.txt\n-e .[x]\n", "requirements/base.txt": "-r tests.txt\n-r ../../out.txt", "requirements-dev.txt": "no",
		}, "python:3.13", "pip requirements.txt requirements/tests.txt", own + " requirements.txt requirements/base.txt requirements/tests.txt", "pytest"},
		"uv": {py, files{"uv.lock": "", "pyproject.toml": "[project]\nrequires-python = '==3.10.*'\ndependencies = ['no']\n[dependency-groups]\ntests = []"},
			"python:3.10", "uv --group=tests", own + " pyproject.toml uv.lock", "pytest"},
		"poetry": {py, files{"poetry.lock": "", "pyproject.toml": "[tool.poetry.dependencies]\npython = '~3.11'\n[tool.poetry.group.dev.dependencies]\na = '1'"},
			"python:3.11", "poetry --with=dev", own + " poetry.lock pyproject.toml", "pytest"},
		"pipenv": {py, files{"Pipfile": "[requires]\npython_version = '3.12'", "Pipfile.lock": "{}"}, "python:3.12", "pipenv", "Pipfile Pipfile.lock " + own, "pytest"},
		"npm":    {js, files{"package.json": `{"engines": {"node": "^18 || ^20"}}`, "package-lock.json": "{}", ".env": "", "a.js": ""}, "node:20", ". npm", "package-lock.json package.json", ""},
		"pnpm 9": {js, files{"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'", "pnpm-workspace.yaml": "packages:\n  - a\ncatalog:\n  b: 1\n"},
			"node:22", ". pnpm pnpm@9", "package.json pnpm-lock.yaml pnpm-workspace.yaml", ""},
		"pnpm 10 by its settings": {js, files{"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'", "pnpm-workspace.yaml": "onlyBuiltDependencies:\n  - a\n"},
			"node:22", ". pnpm pnpm@10", "package.json pnpm-lock.yaml pnpm-workspace.yaml", ""},
		"pnpm 10 by its hashes": {js, files{"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'\npnpmfileChecksum: sha256-a\n"},
			"node:22", ". pnpm pnpm@10", "package.json pnpm-lock.yaml", ""},
		"pnpm": {js, files{"package.json": `{"packageManager": "pnpm@10.1.0+sha1.0"}`, "pnpm-lock.yaml": "", ".nvmrc": "v18.2\n", "a/package.json": "{}"},
			"node:18.2", ". pnpm pnpm@10.1.0", "a/package.json package.json pnpm-lock.yaml", ""},
		"berry": {js, files{"package.json": "{}", "yarn.lock": "#\n__metadata:\n", ".nvmrc": "system", ".tool-versions": "nodejs 24.1.0\n"},
			"node:24.1.0", ". berry @yarnpkg/cli-dist@4", "package.json yarn.lock", ""},
		"go":     {mutators.Go, files{"go.mod": "module a\ngo 1.22.1\ntoolchain go1.24.2\n", "go.sum": "", "a.go": ""}, "golang:1.24", ".", "go.mod go.sum", ""},
		"old go": {mutators.Go, files{"go.mod": "module a\ngo 1.13\n"}, "golang:1", ".", "go.mod", ""},
		"ruby": {mutators.Ruby, files{"Gemfile": "ruby '~> 3.2'\n", "Gemfile.lock": "", "a.gemspec": "require 'a/info'\n", "lib/a/info.rb": "", "lib/a.rb": ""},
			"ruby:3.2", ".", "Gemfile Gemfile.lock a.gemspec lib/a/info.rb", ""},
		"rust": {mutators.Rust, files{"Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel = '1.80'\n", "src/lib.rs": ""}, "rust:1.80", ".", "Cargo.toml", ""},
	} {
		for _, resave := range []func(string) string{strings.Clone, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }} {
			r := plan(t, c.language, c.files, resave)
			got := []string{r.Base, strings.Join(r.Args, " "), strings.Join(slices.Sorted(maps.Keys(r.Files)), " "), strings.Join(strings.Fields(string(r.Files[own])), " ")}
			if want := []string{c.base, c.args, c.taken, c.needs}; !slices.Equal(got, want) {
				t.Errorf("%s:\n got %q\nwant %q", name, got, want)
			}
			if strings.Contains(string(r.Files["requirements/tests.txt"]), "-e") {
				t.Errorf("%s: the project itself would be installed", name)
			}
		}
	}
}

func TestOnlyADependencyChangesTheDigest(t *testing.T) {
	digest := func(manifest, code string) string {
		return plan(t, mutators.JavaScript, files{"package.json": manifest, "a.js": code}, strings.Clone).Digest()
	}
	first := digest(`{"dependencies": {"a": "1"}}`, "")
	if first != digest(`{"scripts": {"test": "x"}, "dependencies": {"a":"1"}}`, "edited") || first == digest(`{"dependencies": {"a": "2"}}`, "") {
		t.Error("the digest does not follow the dependencies alone")
	}
}
