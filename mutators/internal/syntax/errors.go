package syntax

import (
	"errors"
	"fmt"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
)

// ErrTooDeep reports text nested past a limit.
var ErrTooDeep = errors.New("is nested too deeply")

// An Unreadable is the first place at which a parser gives up. The rest of the text may still be readable.
type Unreadable struct {
	Offset, Line int
	// TooDeep is true if the fault is not the syntax, but the depth of the tree.
	TooDeep bool
	// Tree is what the parser made of the text all the same. It may be nil.
	Tree *Tree
}

func (u *Unreadable) Error() string {
	if u.TooDeep {
		return fmt.Sprintf("%v (over %d levels) in line %d", ErrTooDeep, MaxDepth, u.Line)
	}
	return fmt.Sprintf("does not parse at line %d", u.Line)
}

// UnreadableAt reports syntax that is wrong, or that the parser does not know.
func UnreadableAt(text string, offset int) *Unreadable {
	offset = min(offset, len(text))
	return &Unreadable{Offset: offset, Line: 1 + strings.Count(text[:offset], "\n")}
}

// TooDeepAt reports a node that lies deeper than MaxDepth.
func TooDeepAt(text string, offset int) *Unreadable {
	u := UnreadableAt(text, offset)
	u.TooDeep = true
	return u
}

// ErrorAt reports syntax that is known to be wrong, so that the whole file is of no use.
func ErrorAt(text string, offset int) error { return errors.New(UnreadableAt(text, offset).Error()) }

// firstFailure returns the offset of the first token, at or after from, that the parser cannot take.
// A tree does not tell, since an ERROR node may start thousands of lines before its cause. Only the parser's log does.
func (l *Language) firstFailure(text string, from int) int {
	parser := sitter.NewParser()
	defer parser.Close()
	if parser.SetLanguage(l.grammar) != nil {
		return from
	}
	lineStarts := []int{0}
	for line := range strings.Lines(text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	var step, paused string
	failure := -1
	listen := func(_ sitter.LogType, message string) {
		switch {
		case failure >= 0:
		case strings.HasPrefix(message, "process version"):
			step = message
		case strings.HasPrefix(message, "detect_error"):
			paused = step
		case strings.HasPrefix(message, "resume version"): // no reading of the text is left
			var row, column int
			_, place, _ := strings.Cut(paused, "row:")
			if _, err := fmt.Sscanf(place, "%d, col:%d", &row, &column); err != nil || row >= len(lineStarts) {
				return
			}
			rest := text[min(lineStarts[row]+column, len(text)):]
			if at := len(text) - len(strings.TrimLeft(rest, " \t\r\n")); at >= from {
				failure = at
			}
		}
	}
	isSpent, stop := cpuBudget(MaxParseTime)
	defer stop()
	listening := false
	parsed := parser.ParseWithOptions(func(offset int, _ sitter.Point) []byte {
		// The log is slow, so it starts with the chunk in which the failure can first be.
		if !listening && offset+chunkSize >= from {
			listening = true
			parser.SetLogger(listen)
		}
		return chunkAt(text, offset)
	}, nil, &sitter.ParseOptions{ProgressCallback: func(sitter.ParseState) bool { return failure >= 0 || isSpent() }})
	if parsed != nil {
		parsed.Close()
	}
	// The binding never lets go of a logger, which would keep the text alive.
	text, lineStarts = "", nil
	return max(failure, from)
}
