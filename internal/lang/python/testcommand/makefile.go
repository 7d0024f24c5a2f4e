package testcommand

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	makeVariable  = regexp.MustCompile(`^(export\s+)?(\w+)\s*(?:[?:]|::)?=\s*([^#]*)`)
	makeRule      = regexp.MustCompile(`^([\w. -]+):([^=#;]*)(?:#.*)?$`)
	makeReference = regexp.MustCompile(`\$[({]([^(){}]*)[)}]`)
)

// maxLine bounds a line whose variables refer to each other.
const maxLine = 4096

// makeTask reads the recipe of a makefile's target, after those of the targets that it depends on.
func (f *finder) makeTask() (t task) {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if t.file == "" && f.Has(path.Join(f.dir, name)) {
			t.file = name
		}
	}
	variables := map[string]string{"CURDIR": rootMark, "PWD": rootMark}
	needs, recipes := map[string][]string{}, map[string][]string{}
	var targets, exported []string
	for line := range strings.Lines(continued.ReplaceAllString(f.Text(f.dir, t.file), " ")) {
		line = strings.TrimRight(line, "\r\n")
		if recipe, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
			for _, target := range targets {
				recipes[target] = append(recipes[target], strings.TrimLeft(recipe, "@+ \t"))
			}
		} else if set := makeVariable.FindStringSubmatch(line); set != nil {
			if variables[set[2]] = strings.TrimSpace(set[3]); set[1] != "" {
				exported = append(exported, set[2])
			}
		} else if rule := makeRule.FindStringSubmatch(line); rule != nil {
			targets = strings.Fields(rule[1])
			targets = targets[:min(len(targets), maxSteps)]
			for _, target := range targets {
				needs[target] = append(needs[target], strings.Fields(rule[2])...)
			}
		} else if strings.Contains(line, ":") && !strings.HasPrefix(line, "#") {
			targets = nil
		}
	}
	var done []string
	var add func(target string)
	add = func(target string) {
		if len(done) < maxSteps && !slices.Contains(done, target) {
			done = append(done, target)
			for _, need := range needs[target] {
				add(need)
			}
			for _, line := range recipes[target] {
				t.lines = append(t.lines, expandMake(line, variables))
			}
		}
	}
	if at := slices.IndexFunc(taskNames, func(name string) bool { return len(needs[name])+len(recipes[name]) > 0 }); at >= 0 {
		add(taskNames[at])
	}
	for _, name := range exported[:min(len(exported), maxSteps)] {
		t.env = append(t.env, name+"="+expandMake(variables[name], variables))
	}
	return t
}

func expandMake(text string, variables map[string]string) string {
	for range maxSteps {
		room := maxLine
		text = makeReference.ReplaceAllStringFunc(text, func(found string) string {
			name := found[2 : len(found)-1]
			// A name with a space in it is a call, such as $(shell which python).
			if room -= len(variables[name]); room < 0 || strings.Contains(name, " ") {
				return unknown
			}
			return variables[name]
		})
	}
	return strings.ReplaceAll(text, "$$", "$")
}
