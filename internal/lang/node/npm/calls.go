package npm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

var errEndless = fault.Refuse("the scripts in package.json are too long, or call each other more than %d times", maxSteps).WithHint("give the test command after --")

var (
	everyMember = []string{"-r", "--recursive", "-ws", "--workspaces", "workspaces"}
	// idleOptions change nothing that a test could see.
	idleOptions = []string{"run", "run-script", "-s", "--silent", "--if-present", "--stream", "--parallel", "--serial", "-p", "--color", "--no-color", "--sequential", "--aggregate-output", "--no-bail"}
	// sequencers run some scripts of one package, and taskRunners those of every member.
	sequencers, taskRunners = []string{"run-s", "run-p", "npm-run-all"}, []string{"turbo", "lerna"}
)

func callsScripts(program string) bool {
	return slices.Contains(slices.Concat(managers, sequencers, taskRunners), program)
}

// matching returns the scripts that a pattern such as test:* names, in the order of package.json.
func (p *Package) matching(pattern string) []string {
	matcher, err := regexp.Compile("^" + strings.NewReplacer(`\*\*`, ".*", `\*`, "[^:]*").Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil || !strings.Contains(pattern, "*") || len(p.Scripts) > maxSteps {
		return []string{pattern}
	}
	return p.scriptsLike(matcher)
}

// namedForPnpm returns the scripts that a name stands for, which may be a regular expression between slashes.
func (p *Package) namedForPnpm(name string) []string {
	if len(name) > 2 && name[0] == '/' && name[len(name)-1] == '/' && len(p.Scripts) <= maxSteps {
		if matcher, err := regexp.Compile(name[1 : len(name)-1]); err == nil {
			return p.scriptsLike(matcher)
		}
	}
	return []string{name}
}

func (p *Package) scriptsLike(matcher *regexp.Regexp) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Scripts)), func(name string) bool { return !matcher.MatchString(name) })
	text := p.project.tree.Text(p.Dir, "package.json")
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(strings.Index(text, `"`+a+`":`), strings.Index(text, `"`+b+`":`))
	})
	return names
}

// follow adds the scripts that a step calls, and reports whether it is such a call. Leaving out the package manager
// saves its start for each mutant, and it cannot then fail for want of a network.
func (plan *Plan) follow(step Step) bool {
	program := step.program()
	inTurn, isTasks := slices.Contains(sequencers, program), slices.Contains(taskRunners, program)
	if !callsScripts(program) || len(step.Words) == 0 {
		return false
	}
	words, args := step.Words[1:], []Word(nil)
	if at := slices.IndexFunc(words, func(word Word) bool { return word.Value == "--" }); at >= 0 {
		words, args = words[:at], words[at+1:]
	}
	var names []string
	words, filters := withoutFilters(program, words)
	recursive := isTasks || len(filters) > 0
	for i, word := range words {
		if (program == "yarn" || program == "pnpm") && len(names) == 1 && !recursive && !slices.Contains(everyMember, word.Value) {
			// These hand the script all that follows its name.
			args = slices.Concat(words[i:], args)
			break
		}
		switch {
		case slices.Contains(everyMember, word.Value):
			recursive = true
		case word.Value == "t" && program == "npm":
			names = append(names, "test")
		case slices.Contains(idleOptions, word.Value):
		case inTurn:
			names = append(names, step.matching(word.Value)...)
		default:
			names = append(names, word.Value)
		}
	}
	if program == "pnpm" && len(names) == 1 && !recursive {
		names, inTurn = step.namedForPnpm(names[0]), true
	}
	if len(names) == 0 || len(names) > 1 && !inTurn && !isTasks || slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "-") || strings.HasPrefix(name, "/") || !recursive && step.Package.Script(name) == ""
	}) {
		return false
	}
	packages := []*Package{step.Package}
	if recursive {
		members, err := step.Members()
		packages = step.chosen(members, filters)
		// A name that no chosen member has may be a command of the package manager.
		hasScript := func(p *Package) bool { return p.Script(names[0]) != "" }
		if err != nil || len(packages) == 0 || len(filters) > 0 && !slices.ContainsFunc(packages, hasScript) {
			return false
		}
	}
	for _, name := range names {
		for _, p := range packages {
			if name != "test" || p.hasTestScript() {
				plan.addScript(Step{Package: p, Variables: step.Variables, role: step.role}, name, args)
			}
		}
	}
	return true
}
