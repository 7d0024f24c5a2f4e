package testcommand

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

var (
	continued = regexp.MustCompile(`\\\r?\n\s*`)
	// condition matches the factors of the environments that a line of tox is for.
	condition = regexp.MustCompile(`^[\w!{},.-]+:\s+`)
)

func (f *finder) toxTask(tool project.Settings) task {
	file, settings := "tox.toml", f.Settings(f.dir, "tox.toml").Table("env_run_base")
	if settings == nil {
		file, settings = "pyproject.toml", tool.Table("tox", "env_run_base")
	}
	commands, isList := settings.At("commands").([]any)
	if !isList {
		return f.toxINITask(tool)
	}
	t := task{file: file, env: pairs(settings.Table("set_env")), dir: fillIn(settings.Text("change_dir"))}
	for _, command := range commands {
		t.lines = append(t.lines, toxLine(command))
	}
	return t
}

func (f *finder) toxINITask(tool project.Settings) task {
	file, text := "tox.ini", f.Text(f.dir, "tox.ini")
	if text == "" {
		file, text = "pyproject.toml", tool.Text("tox", "legacy_tox_ini")
	}
	if text == "" {
		file, text = "setup.cfg", f.Text(f.dir, "setup.cfg")
	}
	// tox will say what is wrong with its file.
	settings, _ := project.ParseSettings("tox.ini", continued.ReplaceAllString(dedented(text), " "))
	section := settings.Table("testenv")
	t := task{file: file, dir: fillIn(cmp.Or(section.Text("changedir"), section.Text("change_dir")))}
	for _, line := range unconditional(cmp.Or(section.Text("setenv"), section.Text("set_env"))) {
		if name, value, isPair := strings.Cut(line, "="); isPair {
			t.env = append(t.env, strings.TrimSpace(name)+"="+strings.TrimSpace(value))
		}
	}
	t.lines = unconditional(section.Text("commands"))
	return t
}

// dedented takes off the indentation that a file has as a whole, as it may inside TOML.
func dedented(text string) string {
	text = strings.TrimLeft(text, "\r\n")
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	return strings.ReplaceAll("\n"+text, "\n"+indent, "\n")
}

// unconditional returns the lines that hold for each of tox's environments.
func unconditional(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !condition.MatchString(line) {
			lines = append(lines, fillIn(line))
		}
	}
	return lines
}

// toxLine takes a command of tox's TOML: words, and tables that stand for the user's arguments.
func toxLine(command any) string {
	var words []string
	items, _ := command.([]any)
	for _, item := range items {
		if table, isTable := item.(map[string]any); isTable {
			item = table["default"]
		}
		for _, word := range project.Strings(item) {
			if word = fillIn(word); word != "" {
				words = append(words, word)
			}
		}
	}
	return shellquote.Join(words...)
}
