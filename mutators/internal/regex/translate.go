package regex

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

// matchTime bounds one match, since regexp2 backtracks.
const matchTime = 100 * time.Millisecond

// compile hands a pattern to regexp2, or returns nil. It writes the tree out anew, because
// regexp2 spells named groups, possessive quantifiers and the end of the text in its own way.
func compile(root *node, before, after string) *regexp2.Regexp {
	compiled, err := regexp2.Compile(before+translate(root)+after, regexp2.None)
	if err != nil {
		return nil
	}
	compiled.MatchTimeout = matchTime
	return compiled
}

func translate(n *node) string {
	switch n.kind {
	case branch:
		return translateAll(n.children, translate, "")
	case group:
		opener := strings.TrimPrefix(n.opener, "?P")
		if opener == "?(" {
			opener += strconv.Itoa(n.number) + ")"
		}
		return "(" + opener + translateAll(n.children, translate, "|") + ")"
	case repetition:
		repeated := translate(n.children[0]) + spellBounds(n.min, n.max)
		if n.mode == "+" {
			return "(?>" + repeated + ")"
		}
		return repeated + n.mode
	}
	flags := OnlyFlags("ims", n.flags)
	if flags == "" {
		return translateLeaf(n)
	}
	return "(?" + flags + ":" + translateLeaf(n) + ")"
}

func translateAll(nodes []*node, each func(*node) string, separator string) string {
	parts := make([]string, len(nodes))
	for i, n := range nodes {
		parts[i] = each(n)
	}
	return strings.Join(parts, separator)
}

func translateLeaf(n *node) string {
	switch {
	case n.translation != "":
		return n.translation
	case n.kind == dot:
		return "."
	case n.kind == class && n.negated:
		return "[^" + translateAll(n.children, translateLeaf, "") + "]"
	case n.kind == class:
		return "[" + translateAll(n.children, translateLeaf, "") + "]"
	case n.kind == interval:
		return quote(n.char) + "-" + quote(n.last)
	case n.kind == reference:
		return fmt.Sprintf(`\k<%d>`, n.number)
	case n.kind == literal:
		return quote(n.char)
	case n.char == '^' || n.char == '$':
		return string(n.char)
	}
	return `\` + string(n.char)
}

func quote(char rune) string {
	if char > 0xFFFF {
		return string(char)
	}
	return fmt.Sprintf(`\u%04X`, char)
}

func spellBounds(least, most int) string {
	switch most {
	case least:
		return fmt.Sprintf("{%d}", least)
	case unbounded:
		return fmt.Sprintf("{%d,}", least)
	}
	return fmt.Sprintf("{%d,%d}", least, most)
}
