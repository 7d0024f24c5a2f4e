// Package pragma reads the comments that turn mutation off.
package pragma

import (
	"regexp"
	"strings"
)

type action uint8

const (
	skipLine action = iota + 1
	skipBlock
	start
	end
	disable
	disableNextLine
	restore
)

// A directive is what one comment asks for.
type directive struct {
	action    action
	reason    string
	operators []string // Stryker's comments only
}

const pragmaReason = "pragma: no mutate"

var (
	// Other pragmas may come first: `pragma: no cover, no mutate`.
	noMutate = regexp.MustCompile(`(?i)\bpragma:(?:[\w ]*[,;])*\s*no\s+mutate\b(?:[:\s]+(block|start|end)\b)?`)
	stryker  = regexp.MustCompile(`(?i)^\W*stryker\s+(disable\s+next-line|disable|restore)\b\s*([\w, ]*)(?::(.*))?`)

	actions = map[string]action{
		"": skipLine, "block": skipBlock, "start": start, "end": end,
		"disable": disable, "disable next-line": disableNextLine, "restore": restore,
	}
)

func parse(comment string) (directive, bool) {
	lower := strings.ToLower(comment)
	if !strings.Contains(lower, "pragma") && !strings.Contains(lower, "stryker") { // far quicker than the patterns
		return directive{}, false
	}
	if match := noMutate.FindStringSubmatch(comment); match != nil {
		return directive{action: actionOf(match[1]), reason: pragmaReason}, actionOf(match[1]) != 0
	}
	match := stryker.FindStringSubmatch(comment)
	if match == nil {
		return directive{}, false
	}
	d := directive{action: actionOf(match[1]), reason: "Stryker disable"}
	if why := strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(match[3], "*/"), "-->")); why != "" {
		d.reason += ": " + why
	}
	if d.operators = strings.Fields(strings.ReplaceAll(match[2], ",", " ")); len(d.operators) == 0 {
		d.operators = []string{"all"}
	}
	return d, d.action != 0
}

func actionOf(words string) action {
	return actions[strings.Join(strings.Fields(strings.ToLower(words)), " ")]
}
