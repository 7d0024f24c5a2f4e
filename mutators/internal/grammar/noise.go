package grammar

import (
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// Noise is a set of reasons why a mutant would tell a maintainer nothing.
type Noise uint8

// The kinds of noise.
const (
	RequiredArgument Noise = 1 << iota
	WidestCatch
	SpelledDefault
	SameCode
	Wording
	OtherPlatform
	NoCover
	Stub
)

// Noisy notes that all sites within a span give noise. It does nothing for the empty set.
func (c *Collector) Noisy(span syntax.Span, noise Noise) {
	if noise != 0 {
		c.Add(Site{Role: Region, Span: span, Noise: noise})
	}
}

// errorCode matches a string that programs compare, such as "not_found" or "ENOENT".
var errorCode = regexp.MustCompile(`^\w?["'\x60](\w*[_./:-][\w./:-]*\w|[A-Z\d]+)["'\x60]$`)

// IsWording reports whether a text that is passed to an error or a warning is meant for people.
// A single word beside other arguments is mostly the name of a field.
func IsWording(text *syntax.Node) bool {
	return strings.ContainsAny(text.Text, " \n") || text.PreviousPart() == nil && text.NextPart() == nil && !errorCode.MatchString(text.Text)
}

var (
	// ErrorName matches the names that classes of errors and warnings usually have.
	ErrorName = regexp.MustCompile(`(Error|Exception|Warning)$`)
	// Unimplemented matches the text of an error that only says that a function is still to be written.
	Unimplemented = regexp.MustCompile(`(?i)(not|un)[ _]?(yet )?implemented|abstract (method|function)|(must|should) (be )?(implement|overrid)|implement me`)
)

// A Folder is a Reader of a language whose compiler makes the same code of different texts.
type Folder interface {
	// Compiled returns keys for the code before and after an edit to a site of n, or "". Equal keys mean equal code.
	Compiled(n *syntax.Node, e Edit) (before, after string)
}
