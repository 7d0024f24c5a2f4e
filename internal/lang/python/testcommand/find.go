// Package testcommand works out the command with which a Python project's owner runs its tests. It only reads files.
package testcommand

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// A Framework is what a command's tests run on.
type Framework int

// The frameworks. Unittest includes Django's runner, and Several stands for more than one test command.
const (
	Pytest Framework = iota
	Unittest
	Several
)

// A Command starts a project's tests.
type Command struct {
	Framework Framework
	// Args follow the interpreter. They start in Dir, with the NAME=VALUE pairs of Env.
	Args, Env []string
	Dir       string
	// Origin is the file that names the command, if one does.
	Origin string

	// parts are the commands that Several stands for.
	parts []Command
}

// Argv returns the command line, without its variables.
func (c Command) Argv(interpreter string) []string {
	if c.Framework != Several {
		return append([]string{interpreter}, c.Args...)
	}
	var lines []string
	for _, part := range c.parts {
		dir, _ := filepath.Rel(c.Dir, part.Dir) // both are relative to the root
		lines = append(lines, "(cd "+shellquote.Join("./"+dir)+" && "+part.Line(interpreter)+")")
	}
	return []string{"sh", "-c", strings.Join(lines, " && ")}
}

// Line returns the command as one would type it in Dir.
func (c Command) Line(interpreter string) string {
	if c.Framework == Several {
		return c.Argv(interpreter)[2]
	}
	var line string
	for _, pair := range c.Env {
		name, value, _ := strings.Cut(pair, "=")
		line += name + "=" + shellquote.Join(value) + " "
	}
	return line + shellquote.Join(c.Argv(interpreter)...)
}

type finder struct {
	*project.Tree
	options *project.Options
	// dir is the folder that the user starts the tests in.
	dir       string
	installed func(module string) bool
	tests     testFiles
}

// Find takes the command that a task runner names, or else the one that the project's files suggest.
// installed reports whether the tests' interpreter may have a top-level module.
func Find(options *project.Options, tree *project.Tree, installed func(module string) bool) Command {
	f := &finder{Tree: tree, options: options, dir: path.Clean(options.Cwd), installed: installed}
	command := f.find()
	// Many people export it in their shell. One that names no file here is meant for another project.
	own, isSet := os.Getenv(settingsVariable), func(pair string) bool { return strings.HasPrefix(pair, settingsVariable+"=") }
	if own != "" && f.hasModule(command.Dir, own) && !slices.ContainsFunc(command.Env, isSet) {
		command.Env = append(command.Env, settingsVariable+"="+own)
	}
	return command
}

func (f *finder) find() Command {
	options, installed := f.options, f.installed
	pytest := Command{Args: append([]string{"-m", "pytest"}, relativeTo(f.dir, options.TestsDirs)...), Dir: f.dir}
	if len(options.PytestArgs) > 0 {
		return pytest
	}
	f.tests = f.readTests()
	// An image of the user's own may have no pytest, and only a project that asks for it must have it there.
	hasPytest := installed("pytest") && (options.Image == "" || f.tests.needPytest || f.configuresPytest())
	// Without its plugin, pytest neither sets Django up nor makes a test database.
	pytestCan := hasPytest && (f.tests.needPytest || !f.tests.useDjango || installed("pytest_django"))
	isForPytest := pytestCan && (f.tests.needPytest || f.configuresPytest())
	if len(options.TestsDirs) == 0 {
		for _, named := range f.namedCommands() {
			if named.Framework == Pytest && pytestCan || named.Framework != Pytest && !isForPytest {
				return named
			}
		}
	}
	if isForPytest {
		return pytest
	}
	if command, found := f.django(); found {
		return command
	}
	if hasPytest && f.tests.areFoundByPytest() || f.tests.needPytest || len(f.tests.names) == 0 {
		return pytest
	}
	if script := f.runnerScript(); script != "" {
		return f.unittest(script)
	}
	return f.unittest(append([]string{"-m", "unittest"}, f.discovery()...)...)
}

func (f *finder) unittest(args ...string) Command {
	return Command{Framework: Unittest, Args: args, Dir: f.dir}
}

var (
	// pytest has its settings in a file of its own, or in a section of one that it shares with other tools.
	pytestFiles   = []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
	sharedFiles   = []string{"pyproject.toml", "setup.cfg", "tox.ini"}
	pytestSection = regexp.MustCompile(`(?m)^\s*\[(tool[.:])?pytest[\].]`)
)

func (f *finder) configuresPytest() bool {
	return f.NearestFile(f.dir, pytestFiles...) != "" ||
		slices.ContainsFunc(sharedFiles, func(name string) bool {
			return pytestSection.MatchString(f.Text(f.NearestFile(f.dir, name)))
		})
}

// runnerScript returns the project's own script for running all of its tests, or "".
func (f *finder) runnerScript() string {
	if len(f.options.TestsDirs) > 0 {
		return ""
	}
	for _, folder := range []string{".", "tests", "test"} {
		for _, name := range []string{"runtests.py", "run_tests.py", "run-tests.py"} {
			if script := path.Join(folder, name); startsUnittest(f.Text(f.dir, script)) {
				return script
			}
		}
	}
	return ""
}

const settingsVariable = "DJANGO_SETTINGS_MODULE"

// django finds how a Django project or a reusable app is tested.
func (f *finder) django() (Command, bool) {
	manage := f.manageScript()
	if !f.tests.useDjango && manage == "" {
		return Command{}, false
	}
	if script := f.runnerScript(); script != "" {
		return f.unittest(script), true
	}
	if dir := path.Dir(manage); manage != "" {
		return Command{Framework: Unittest, Args: append([]string{"manage.py", "test"}, f.labels(dir)...), Dir: dir}, true
	}
	settings := f.testSettings()
	if own := os.Getenv(settingsVariable); own != "" && f.hasModule(f.dir, own) {
		settings = own
	}
	return f.unittest(append([]string{"-m", "django", "test", "--settings=" + settings}, f.labels(f.dir)...)...), settings != ""
}

func (f *finder) hasModule(dir, module string) bool {
	name := path.Join(dir, strings.ReplaceAll(module, ".", "/"))
	return f.Has(name+".py") || f.Has(name+"/__init__.py")
}

// manageScript returns the nearest manage.py that has all the tests below it. Any other belongs to an example.
func (f *finder) manageScript() string {
	for dir := f.tests.commonFolder(); len(f.tests.names) > 0; dir = path.Dir(dir) {
		if script := path.Join(dir, "manage.py"); strings.Contains(f.Text(script), "django") {
			return script
		}
		if dir == f.dir || dir == "." {
			break
		}
	}
	return ""
}

var settingsFile = regexp.MustCompile(`(^|/)(test\w*/(\w+/)*(\w*settings\w*(/__init__)?|settings/\w+)|\w*(test\w*settings|settings\w*test)\w*|settings/test\w*)\.py$`)

// testSettings returns the module of the Django settings that lie among the tests, or are named for them, or "".
func (f *finder) testSettings() string {
	var found []string
	for _, name := range f.SourceFiles {
		if settingsFile.MatchString(name) && f.isOurs(name) && strings.Contains(f.Text(name), "INSTALLED_APPS") && !definesTests.MatchString(f.Text(name)) {
			found = append(found, name)
		}
	}
	if len(found) == 0 {
		return ""
	}
	name := strings.TrimSuffix(slices.MinFunc(found, func(a, b string) int { return cmp.Compare(len(a), len(b)) }), ".py")
	name = strings.TrimPrefix(relativeTo(f.dir, []string{name})[0], "src/")
	return strings.ReplaceAll(strings.TrimSuffix(name, "/__init__"), "/", ".")
}

// labels names the tests for Django, unless it finds them all from the folder that it starts in.
func (f *finder) labels(dir string) []string {
	switch common := f.tests.commonFolder(); {
	case len(f.options.TestsDirs) > 0:
		return relativeTo(dir, f.options.TestsDirs)
	case f.discovers(dir, "test*.py") || !f.discovers(common, "test*.py"):
		return nil
	default:
		return relativeTo(dir, []string{common})
	}
}

// relativeTo makes paths of the project relative to one of its folders.
func relativeTo(dir string, names []string) (relative []string) {
	for _, name := range names {
		name, _ = filepath.Rel(dir, name) // both are relative to the root
		relative = append(relative, name)
	}
	return relative
}
