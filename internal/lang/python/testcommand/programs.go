package testcommand

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
)

var (
	python = regexp.MustCompile(`^(python|pypy)[\d.]*$`)
	// modules are what programs stand for.
	modules = map[string]string{"pytest": "pytest", "py.test": "pytest", "coverage": "coverage", "django-admin": "django", "django-admin.py": "django"}
	// managers run a program in the project's environment.
	managers = []string{"uv", "poetry", "pdm", "pipenv", "hatch", "rye"}
	// These options of the managers and of coverage take the next word as their value.
	takesValue = project.Names{
		"--with", "--group", "--extra", "--python", "--source", "--source-pkgs", "--include", "--omit", "--rcfile", "--data-file", "--context", "--concurrency",
	}
)

// pythonArgs returns the arguments with which Python does what a command does, less any measuring of coverage.
func pythonArgs(words []string) []string {
	if len(words) > 2 && slices.Contains(managers, words[0]) && words[1] == "run" {
		words = afterOptions(words[2:])
	}
	if len(words) == 0 {
		return nil
	}
	switch name := path.Base(words[0]); {
	case python.MatchString(name):
		words = words[1:]
	case modules[name] != "":
		words = append([]string{"-m", modules[name]}, words[1:]...)
	case path.Ext(name) != ".py":
		return nil
	}
	options, target := splitOptions(words)
	if len(target) > 3 && slices.Equal(target[:3], []string{"-m", "coverage", "run"}) {
		if measured := afterOptions(target[3:]); len(measured) > 0 && modules[path.Base(measured[0])] != "" {
			return pythonArgs(measured)
		}
		return slices.Concat(options, afterOptions(target[3:]))
	}
	return slices.Concat(options, target)
}

func afterOptions(words []string) []string {
	for len(words) > 1 && strings.HasPrefix(words[0], "-") && words[0] != "-m" {
		if takesValue.Match(words[0]) {
			words = words[1:]
		}
		words = words[1:]
	}
	return words
}

// harmlessOption matches the options with which Python still loads the shim.
var harmlessOption = regexp.MustCompile(`^-[bBOqsuvP]*([WX].*)?$`)

// splitOptions splits Python's own options from the module or script that it runs.
func splitOptions(args []string) (options, target []string) {
	at := 0
	for at < len(args) && harmlessOption.MatchString(args[at]) {
		if at++; strings.HasSuffix(args[at-1], "-W") || strings.HasSuffix(args[at-1], "-X") {
			at = min(at+1, len(args))
		}
	}
	if at < len(args) && len(args[at]) > 2 && strings.HasPrefix(args[at], "-m") {
		return args[:at], slices.Concat([]string{"-m", args[at][2:]}, args[at+1:])
	}
	return args[:at], args[at:]
}

// runsUnittest takes the module or script that Python is to run, and its arguments.
func runsUnittest(tree *project.Tree, dir string, target []string) bool {
	switch {
	case len(target) == 0:
		return false
	case target[0] != "-m":
		isManage := path.Base(target[0]) == "manage.py"
		return path.Ext(target[0]) == ".py" && (!isManage || slices.Contains(target, "test")) && startsUnittest(tree.Text(dir, target[0]))
	case len(target) == 1:
		return false
	}
	name := strings.ReplaceAll(target[1], ".", "/")
	return target[1] == "unittest" || target[1] == "django" && slices.Contains(target, "test") ||
		startsUnittest(tree.Text(dir, name+".py")+tree.Text(dir, name, "__main__.py"))
}

// RunsUnittest reports whether the user's own command plainly runs unittest or Django's tests, in the process that it starts.
func RunsUnittest(tree *project.Tree, dir string, command []string) bool {
	switch name := path.Base(command[0]); {
	case python.MatchString(name):
		_, target := splitOptions(command[1:])
		return runsUnittest(tree, dir, target)
	case modules[name] == "django":
		return slices.Contains(command, "test")
	}
	return runsUnittest(tree, dir, command)
}
