package explain

import (
	"fmt"
	"regexp"
	"strings"

	"mutbox/reports"
)

// Code outside functions has no calls to compare. If it sets a name, the value that this has after loading stands for them.

var (
	setsName   = regexp.MustCompile(`^(?:export )?(?:(?:const|let|var) )?([A-Za-z_$][\w$.]*)(?: ?: [^=]+)? ?=[^=>]`)
	opensClass = regexp.MustCompile(`^class (\w+).*:`)
)

// NameSetAt returns the variable or the attribute of a class that the statement around an offset sets, as the end of
// the file would spell it. It returns "" for any other statement.
func NameSetAt(text string, offset int) (name string) {
	rest, _, _ := strings.Cut(text[offset:], "\n")
	lines := strings.Split(text[:offset]+rest, "\n")
	depth := len(text)
	for i := len(lines) - 1; i >= 0 && depth > 0; i-- {
		code := strings.TrimLeft(lines[i], " \t")
		indent := len(lines[i]) - len(code)
		if indent >= depth || strings.TrimSpace(code) == "" || strings.HasPrefix(code, "#") {
			continue
		}
		depth = indent
		switch class, set := opensClass.FindStringSubmatch(code), setsName.FindStringSubmatch(code+"\n"); {
		case class != nil && name != "":
			name = class[1] + "." + name
		case set != nil:
			name = set[1]
		default:
			// What seemed to set a name further in was a keyword argument, or stands in a block.
			name = ""
		}
	}
	return name
}

// CompareLoads takes logs in the order of Compare, each with one record of a name's value. It gives no reason if it
// sees no difference, since no input could show one that it has missed.
func CompareLoads(before, mutated, after Log) reports.Why {
	if before.IsEmpty() || mutated.IsEmpty() || after.IsEmpty() {
		return reports.Why{}
	}
	key := before.keys[0]
	found := differenceOf(before.calls[key], mutated.calls[key], after.calls[key])
	if found.text == "" {
		return reports.Why{}
	}
	return reports.Why{Needs: reports.NeedsAssertion, Reason: fmt.Sprintf("loading the file %s, and nothing checked it", found.text)}
}
