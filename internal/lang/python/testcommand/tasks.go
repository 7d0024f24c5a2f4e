package testcommand

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// A task is what a task runner does to test the project: lines for a shell, with variables, in a folder.
type task struct {
	file       string
	lines, env []string
	dir        string
}

// taskNames are the usual names of the task that runs the tests.
var taskNames = []string{"test", "tests", "unittest", "unittests", "unit-tests", "test-unit"}

// maxSteps bounds the tasks that one task may lead to, and the rounds in which variables are filled in.
const maxSteps = 20

// namedCommands lists the test commands that task runners name. Those that people use at their desks come first.
func (f *finder) namedCommands() (commands []Command) {
	tool := f.Settings(f.dir, "pyproject.toml").Table("tool")
	hatch := func(environment string) task {
		settings := tool.Table("hatch", "envs", environment)
		return script("pyproject.toml", settings.Table("scripts"), settings.Table("env-vars"))
	}
	for _, t := range []task{
		f.makeTask(),
		hatch("default"), hatch("test"),
		script("pyproject.toml", tool.Table("pdm", "scripts"), tool.Table("pdm", "scripts", "_", "env")),
		script("pyproject.toml", tool.Table("poe", "tasks"), tool.Table("poe", "env")),
		script("pyproject.toml", tool.Table("taskipy", "tasks"), nil),
		f.toxTask(tool),
		f.noxTask(),
	} {
		if command, found := f.commandOf(t); found {
			commands = append(commands, command)
		}
	}
	return commands
}

// script reads a table of named scripts. One may be a line, a list, a table, or the name of another.
func script(file string, scripts, env project.Settings) task {
	t, taken := task{file: file, env: pairs(env)}, map[string]bool{}
	var add func(value any)
	add = func(value any) {
		switch value := value.(type) {
		case string:
			if scripts[value] != nil && !taken[value] {
				taken[value] = true
				add(scripts[value])
			} else {
				t.lines = append(t.lines, strings.Split(fillIn(value), "\n")...)
			}
		case []any:
			for _, step := range value {
				add(step)
			}
		case map[string]any:
			t.env = append(t.env, pairs(project.Settings(value).Table("env"))...)
			if words, isList := value["cmd"].([]any); isList {
				add(shellquote.Join(project.Strings(words)...))
				return
			}
			for _, key := range []string{"cmd", "shell", "composite", "sequence", "ref"} {
				add(value[key])
			}
		}
	}
	if at := slices.IndexFunc(taskNames, func(name string) bool { return scripts[name] != nil }); at >= 0 {
		add(taskNames[at])
	}
	return t
}

func pairs(variables project.Settings) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if value, isText := variables[name].(string); isText {
			env = append(env, name+"="+fillIn(value))
		}
	}
	return env
}

var (
	placeholder = regexp.MustCompile(`\{([^{}]*)\}`)
	// placeholders are those of tox, Hatch and PDM that stand for the same in every run.
	placeholders = map[string]string{
		"envpython": "python", "env_python": "python", "envbindir": "bin", "env_bin_dir": "bin", "/": "/", ":": ":",
		"toxinidir": rootMark, "tox_root": rootMark, "root": rootMark, "root:real": rootMark,
	}
)

// rootMark stands for the task's own folder, and unknown for a value that only the task runner knows.
const rootMark, unknown = "$PWD", "$UNKNOWN"

// fillIn gives each placeholder the value that it has when the task is run with no arguments.
func fillIn(text string) string {
	for range maxSteps {
		text = placeholder.ReplaceAllStringFunc(text, func(found string) string {
			name := found[1 : len(found)-1]
			kind, rest, _ := strings.Cut(name, ":")
			switch _, fallback, _ := strings.Cut(rest, ":"); {
			case placeholders[name] != "":
				return placeholders[name]
			case kind == "posargs" || kind == "args":
				return rest
			case kind == "env":
				return fallback
			}
			return unknown
		})
	}
	return text
}

var (
	noxSession = regexp.MustCompile(`(?m)^def (?:tests?|unit(?:_?tests?)?)\(.*\n(?:(?:[ \t].*)?\r?\n)*`)
	noxRun     = regexp.MustCompile(`\.run\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)\s*(?:\*\w+\.posargs\s*,?\s*)?\)`)
	noxWord    = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

// noxTask reads the calls of a session whose arguments are all literal.
func (f *finder) noxTask() task {
	t := task{file: "noxfile.py"}
	for _, call := range noxRun.FindAllStringSubmatch(noxSession.FindString(f.Text(f.dir, t.file)+"\n"), -1) {
		var words []string
		for _, word := range noxWord.FindAllStringSubmatch(call[1], -1) {
			words = append(words, word[1]+word[2])
		}
		t.lines = append(t.lines, shellquote.Join(words...))
	}
	return t
}
