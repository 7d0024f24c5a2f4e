// Package typecheck finds the mutants that a type checker rejects, and checks many of them in each of its runs.
// groups.go packs the mutants into groups, and check.go splits a group with errors until it has found the culprits.
package typecheck

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// A Checker is a shell command, with the files that are its arguments.
type Checker struct {
	name, script string
	files        []string
	// known checkers begin each error with its file and line, and have only one exit status for errors.
	known bool
	// maxStatus, unless 0, is the highest exit status of a run that has checked all files.
	maxStatus int
}

var known = all.Collect(func(info lang.Info) []lang.TypeChecker { return info.TypeCheckers })

// For returns the checker that a user named, unless it is for another language. code is the project's production code.
func For(name string, language lang.Info, code []string) (checker Checker, serves bool) {
	isNamed := func(c lang.TypeChecker) bool { return strings.EqualFold(c.Name, name) }
	at := slices.IndexFunc(language.TypeCheckers, isNamed)
	if at < 0 {
		return Checker{name: name, script: name}, name != "" && !slices.ContainsFunc(known, isNamed)
	}
	files := project.Filter(code, func(file string) bool {
		kind, _ := mutators.LanguageOf(file)
		return language.Runs(kind) && strings.Contains(language.TypeCheckers[at].Script, `"$@"`)
	})
	return Checker{name, language.TypeCheckers[at].Script, files, true, language.TypeCheckers[at].MaxStatus}, true
}

// A complaint is one error, in a file of the project.
type complaint struct {
	place
	text string
}

// isLint reports whether the code is well typed in spite of the complaint. Such a mutant runs, so the tests must judge it.
func (c complaint) isLint() bool {
	return slices.ContainsFunc(known, func(checker lang.TypeChecker) bool { return checker.Lints.MatchString(c.text) })
}

type place struct {
	file string
	line int
}

var (
	located = regexp.MustCompile(`(?m)^\s*(\S[^\n:]*?\.\w+)[:(](\d+)[^\n]*`)
	isError = regexp.MustCompile(`^(?:[:,]\d+)*\)?(?::| -) error\b`)
	isAside = regexp.MustCompile(`(?i)^(?:[:,]\d+)*\)?(?::| -) (note|warning|info|information|hint)\b`)
)

// read takes the output of a run in dir, in the copy at root.
func (c Checker) read(output, root, dir string) (complaints []complaint) {
	for _, at := range located.FindAllStringSubmatchIndex(output, -1) {
		file, rest := output[at[2]:at[3]], output[at[5]:at[1]]
		line, _ := strconv.Atoi(output[at[4]:at[5]]) // too many digits are no line of any mutant
		if isAside.MatchString(rest) || c.known && !isError.MatchString(rest) {
			continue
		}
		if !path.IsAbs(file) {
			file = path.Join(root, dir, file)
		}
		complaints = append(complaints, complaint{place{strings.TrimPrefix(file, root+"/"), line}, strings.TrimLeft(rest, "0123456789:,)- ")})
	}
	return complaints
}
