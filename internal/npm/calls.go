package npm

import (
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/project"
)

var errEndless = fault.Refuse("the scripts in package.json call each other more than %d times", maxSteps).WithHint("give the test command after --")

func (p *Project) text(name string) string {
	text, _ := project.ReadText(p.tree.Root, name) // a missing file says nothing
	return text
}

var (
	everyMember = []string{"-r", "--recursive", "-ws", "--workspaces", "workspaces"}
	// idleOptions change nothing that a test could see.
	idleOptions = []string{"run", "run-script", "-s", "--silent", "--if-present", "--stream", "--parallel", "--serial", "-p"}
)

// follow adds the scripts that a step calls, and reports whether it is such a call. Doing without the package manager
// saves its start for each mutant, and its wish for a network.
func (plan *Plan) follow(step Step) bool {
	program := step.program()
	inTurn, isTasks := slices.Contains([]string{"run-s", "run-p", "npm-run-all"}, program), program == "turbo" || program == "lerna"
	if !inTurn && !isTasks && !slices.Contains(managers, program) {
		return false
	}
	words, args := step.Words[1:], []Word(nil)
	if at := slices.IndexFunc(words, func(word Word) bool { return word.Value == "--" }); at >= 0 {
		words, args = words[:at], words[at+1:]
	}
	var names []string
	recursive := isTasks
	for _, word := range words {
		switch {
		case slices.Contains(everyMember, word.Value):
			recursive = true
		case word.Value == "t" && program == "npm":
			names = append(names, "test")
		case !slices.Contains(idleOptions, word.Value):
			names = append(names, word.Value)
		}
	}
	if len(names) == 0 || len(names) > 1 && !inTurn && !isTasks || slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "-") || !recursive && step.Package.Script(name) == ""
	}) {
		return false
	}
	packages := []*Package{step.Package}
	if recursive {
		var err error
		if packages, err = step.Members(); err != nil || len(packages) == 0 {
			return false
		}
	}
	for _, name := range names {
		for _, p := range packages {
			if name != "test" || p.hasTestScript() {
				plan.addScript(Step{Package: p, Variables: step.Variables}, name, args)
			}
		}
	}
	return true
}
