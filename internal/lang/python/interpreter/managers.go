package interpreter

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"mutbox/internal/paths"
)

// maxEnvironmentFile keeps the YAML parser from a file that no person wrote.
const maxEnvironmentFile = 1 << 20

// userDir returns the folder that a variable names, or the default below the home folder.
func (d *detector) userDir(variable string, fallback ...string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(append([]string{d.home}, fallback...)...))
}

func (d *detector) dataDir() string { return d.userDir("XDG_DATA_HOME", ".local", "share") }

// uvProject finds the environment that uv was told to use, or the one of the workspace that this project is a member of.
func (d *detector) uvProject() []string {
	workspace := d.tree.Root
	for dir := filepath.Dir(d.tree.Root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if isFile(filepath.Join(dir, "uv.lock")) && strings.Contains(text(filepath.Join(dir, "pyproject.toml")), "[tool.uv.workspace]") {
			workspace = dir
			break
		}
	}
	if name := os.Getenv("UV_PROJECT_ENVIRONMENT"); name != "" {
		return []string{absolute(workspace, name)}
	}
	if workspace != d.tree.Root {
		return []string{filepath.Join(workspace, ".venv")}
	}
	return nil
}

// uvPythons lists uv's own Pythons that fit a version, newest first.
func (d *detector) uvPythons(version string) []string {
	dir := cmp.Or(os.Getenv("UV_PYTHON_INSTALL_DIR"), filepath.Join(d.dataDir(), "uv", "python"))
	return newestFirst(dir, "cpython-"+cmp.Or(version, "3"))
}

// hashedName is how Poetry and Pipenv tell apart the environments of projects with one name.
func hashedName(name, location string) string {
	sum := sha256.Sum256([]byte(location))
	return name + "-" + base64.URLEncoding.EncodeToString(sum[:6])
}

func shortened(name string, unsafe *regexp.Regexp) string {
	letters := []rune(unsafe.ReplaceAllString(name, "_"))
	return string(letters[:min(len(letters), 42)])
}

var (
	unsafeForPoetry = regexp.MustCompile("[ $`!*@\"\\\\\r\n\t/]")
	unsafeForPipenv = regexp.MustCompile("[ &$`!*@\"()\\[\\]\\\\\r\n\t]")
	nameSeparators  = regexp.MustCompile(`[-_.]+`)
)

// Canonical returns the one spelling of a package's name, as PEP 503 defines it.
func Canonical(name string) string {
	return nameSeparators.ReplaceAllString(strings.ToLower(name), "-")
}

func (d *detector) poetry() []string {
	packages := d.tree.Packages["python"]
	if len(packages) == 0 {
		return nil
	}
	dir := d.poetryEnvironments()
	name := hashedName(shortened(Canonical(cmp.Or(packages[0].Name, "non-package-mode")), unsafeForPoetry), d.tree.Root)
	var active map[string]struct{ Minor string }
	_ = toml.Unmarshal([]byte(userText(filepath.Join(dir, "envs.toml"))), &active)
	return append([]string{filepath.Join(dir, name+"-py"+active[name].Minor)}, newestFirst(dir, name+"-py3")...)
}

func (d *detector) poetryEnvironments() string {
	cache, settings := d.userDir("XDG_CACHE_HOME", ".cache"), d.userDir("XDG_CONFIG_HOME", ".config")
	if runtime.GOOS == "darwin" {
		cache, settings = filepath.Join(d.home, "Library", "Caches"), filepath.Join(d.home, "Library", "Application Support")
	}
	var config struct {
		CacheDir    string `toml:"cache-dir"`
		Virtualenvs struct{ Path string }
	}
	settings = cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), filepath.Join(settings, "pypoetry"))
	_ = toml.Unmarshal([]byte(userText(filepath.Join(settings, "config.toml"))), &config)
	_ = toml.Unmarshal([]byte(text(filepath.Join(d.tree.Root, "poetry.toml"))), &config)
	cache = cmp.Or(os.Getenv("POETRY_CACHE_DIR"), config.CacheDir, filepath.Join(cache, "pypoetry"))
	dir := cmp.Or(os.Getenv("POETRY_VIRTUALENVS_PATH"), config.Virtualenvs.Path, "{cache-dir}/virtualenvs")
	return d.expand(strings.ReplaceAll(dir, "{cache-dir}", cache))
}

func (d *detector) expand(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return filepath.Join(d.home, rest)
	}
	return absolute(d.tree.Root, name)
}

func (d *detector) pipenv() []string {
	pipfile := filepath.Join(d.tree.Root, "Pipfile")
	if !isFile(pipfile) {
		return nil
	}
	dir := d.expand(cmp.Or(os.Getenv("WORKON_HOME"), filepath.Join(d.dataDir(), "virtualenvs")))
	name := hashedName(shortened(filepath.Base(d.tree.Root), unsafeForPipenv), pipfile)
	return []string{filepath.Join(dir, cmp.Or(os.Getenv("PIPENV_CUSTOM_VENV_NAME"), name))}
}

// activeConda passes over conda's base environment, which a shell activates unasked. It is still found in PATH.
func (d *detector) activeConda() []string {
	prefix := os.Getenv("CONDA_PREFIX")
	if os.Getenv("CONDA_DEFAULT_ENV") == "base" || !paths.Exists(filepath.Join(prefix, "bin", "python")) {
		return nil
	}
	return fromVariable("CONDA_PREFIX")()
}

// conda finds the environment that environment.yml names.
func (d *detector) conda() []string {
	content := cmp.Or(text(filepath.Join(d.tree.Root, "environment.yml")), text(filepath.Join(d.tree.Root, "environment.yaml")))
	var file struct{ Name string }
	if len(content) > maxEnvironmentFile || yaml.Unmarshal([]byte(content), &file) != nil || !isPlainName(file.Name) {
		return nil
	}
	dirs := slices.Concat(filepath.SplitList(os.Getenv("CONDA_ENVS_PATH")), filepath.SplitList(os.Getenv("CONDA_ENVS_DIRS")))
	roots := []string{os.Getenv("MAMBA_ROOT_PREFIX"), filepath.Dir(filepath.Dir(os.Getenv("CONDA_EXE")))}
	for _, name := range []string{".conda", "miniforge3", "miniconda3", "anaconda3", "mambaforge", "micromamba", ".local/share/mamba"} {
		roots = append(roots, filepath.Join(d.home, name))
	}
	for _, root := range append(roots, "/opt/conda") {
		dirs = append(dirs, filepath.Join(root, "envs"))
	}
	prefixes := lines(userText(filepath.Join(d.home, ".conda", "environments.txt")))
	for _, dir := range dirs {
		prefixes = append(prefixes, filepath.Join(dir, file.Name))
	}
	prefixes = slices.DeleteFunc(prefixes, func(prefix string) bool {
		return !filepath.IsAbs(prefix) || filepath.Base(prefix) != file.Name || !isDir(filepath.Join(prefix, "conda-meta"))
	})
	if len(prefixes) == 0 {
		d.notice("environment.yml names the conda environment %q, which was not found; make it, or name another with --python", file.Name)
	}
	return prefixes
}

// isPlainName keeps a name from the project inside the folder that it is joined to.
func isPlainName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.Contains(name, "/")
}
