package job

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
)

// maxClues bounds each kind of clue.
const maxClues = 20

// clues are the things that a failure says it did not find.
type clues struct {
	paths, programs, variables []string
	git, network, colour       bool
}

var (
	missesFile = regexp.MustCompile(`(?i)no such file|ENOENT|not ?found|does not exist|(cannot|can't|could not|couldn't|unable to|failed to) (find|open|load|read|resolve|stat|access)`)
	pathWord   = regexp.MustCompile("[^\\s'\"`:,;()\\[\\]<>=]+")
	// missingProgram matches the words of shells, Go, Node.js, Python, Ruby and make.
	missingProgram = regexp.MustCompile(`([\w.+-]+): (?:command )?not found|"([\w.+-]+)": executable file not found|spawn(?:Sync)? ([\w.+-]+) ENOENT|` +
		`No such file or directory(?:: '| - )([\w.+-]+)(?:'|\s|$)|([\w.+-]+): No such file or directory`)
	missesVariable = regexp.MustCompile(`(?i)KeyError|key not found|environment variable|\benv var|not (set|defined|present)|unbound variable|must be set`)
	variableName   = regexp.MustCompile(`\b[A-Z][A-Z0-9_]{2,}\b`)
	missesGit      = regexp.MustCompile(`(?im)not a git repository|^\W*fatal: (bad (object|revision)|ambiguous argument|unable to read|no names found)|could not find repository`)
	missesNetwork  = regexp.MustCompile(`(?i)network is unreachable|name resolution|name or service not known|could not resolve host|failed to lookup address|` +
		`connection refused|\b(ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN)\b|\bdial (tcp|udp)\b`)
	// quotedColour matches a colour code as an assertion spells it out. One that colours the output itself is no clue.
	quotedColour = regexp.MustCompile(`(?i)\\(x1b|u001b|u\{1b\}|033|e)\[[\d;]+m`)
)

// ownVariables have another value in every sandbox, so the user's would not help.
var ownVariables = []string{"HOME", "PATH", "PWD", "OLDPWD", "TMPDIR", "LANG"}

// cluesIn reads a failure's message, and those lines of its output that say that something is missing.
func cluesIn(message string, output []byte) (c clues) {
	add := func(list *[]string, words ...string) {
		for _, word := range words {
			if word != "" && len(*list) < maxClues && !slices.Contains(*list, word) {
				*list = append(*list, word)
			}
		}
	}
	message += "\n" + lang.Gist(output) + "\n"
	// Tests that pass may well print that a connection was refused.
	c.network = missesNetwork.MatchString(message)
	c.colour = quotedColour.MatchString(message)
	add(&c.variables, variableName.FindAllString(message, -1)...)
	for line := range strings.Lines(message + string(output)) {
		c.git = c.git || missesGit.MatchString(line)
		if missesVariable.MatchString(line) {
			add(&c.variables, variableName.FindAllString(line, -1)...)
		}
		if missesFile.MatchString(line) {
			add(&c.paths, slices.DeleteFunc(pathWord.FindAllString(line, -1), func(word string) bool { return !strings.ContainsAny(word, "/.") })...)
			if match := missingProgram.FindStringSubmatch(line); match != nil {
				add(&c.programs, match[1:]...)
			}
		}
	}
	c.variables = slices.DeleteFunc(c.variables, func(name string) bool { return slices.Contains(ownVariables, name) })
	return c
}
