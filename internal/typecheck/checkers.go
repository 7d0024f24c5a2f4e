// Package typecheck finds the mutants that a type checker rejects, many in each of its runs.
package typecheck

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/mutators"
)

// A Checker is a shell command, with the files that are its arguments.
type Checker struct {
	name, script string
	files        []string
	// known checkers begin each error with its file and line, and have only one exit status for errors.
	known bool
}

// The scripts get a folder that outlives each run as $0.
var known = map[string]struct {
	language mutators.Language
	script   string
}{
	"mypy":    {mutators.Python, `mypy --cache-dir "$0/mypy" --no-pretty --no-color-output --hide-error-context --soft-error-limit -1 "$@"`},
	"pyright": {mutators.Python, `pyright "$@"`},
	"ty":      {mutators.Python, `ty check --output-format concise --color never "$@"`},
	"tsc":     {mutators.JavaScript, `tsc --noEmit --pretty false --incremental --tsBuildInfoFile "$0/tsc"`},
}

// For returns the checker that a user named, unless it is for another language. code is the project's production code.
func For(name string, language mutators.Language, code []string) (checker Checker, serves bool) {
	found, isKnown := known[strings.ToLower(name)]
	if !isKnown {
		return Checker{name: name, script: name}, name != ""
	}
	if language == mutators.TypeScript {
		language = mutators.JavaScript
	}
	files := slices.DeleteFunc(slices.Clone(code), func(name string) bool { return path.Ext(name) != ".py" })
	return Checker{name, found.script, files, true}, language == found.language
}

// A complaint is one error, in a file of the project.
type complaint struct {
	place
	text string
}

// lints matches the errors about code that is only unused, unreachable or needless, by each checker's name for the rule.
var lints = regexp.MustCompile(strings.Join([]string{
	`^error TS(2578|2695|6133|6138|6192|6196|6198|6199|6205|7027|7028|7029|7030):`,
	`\[(unreachable|unused-ignore|redundant-cast|redundant-expr|truthy-bool|truthy-iterable)\]\s*$`,
	`\(report(Unused(Import|Class|Function|Variable|Expression|CallResult|Except)|Unnecessary\w+|Unreachable)\)\s*$`,
	`^error\[(unused-(type-)?ignore-comment|redundant-cast)\]`,
}, "|"))

// isLint reports whether the code is well typed in spite of the complaint. Such a mutant runs, so the tests must judge it.
func (c complaint) isLint() bool { return lints.MatchString(c.text) }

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
