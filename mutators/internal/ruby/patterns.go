package ruby

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

var interpolationStart = regexp.MustCompile(`#[{$@]`)

func (r *reader) pattern(n *node) {
	if n.ChildOfKind("interpolation") != nil {
		return
	}
	opener, closer := n.Children[0].Text, n.LastChild().Text
	content := contentOf(n).In(r.text)
	// After a method's name, `/ ` and `/=` divide.
	mayDivide := opener == "/" && startsBareList(n)
	rewrite := func(c regex.Change) (string, bool) {
		changed := c.Apply(content)
		return opener + changed + closer, fits(changed, opener[len(opener)-1], closer[0]) &&
			len(interpolationStart.FindAllString(changed, -1)) <= len(interpolationStart.FindAllString(content, -1)) &&
			(!mayDivide || strings.IndexAny(changed, " \t\r\n=") != 0)
	}
	pattern, ok := regex.Parse(regex.Ruby, content, regex.Use{Flags: regex.OnlyFlags("imx", closer[1:])})
	r.Add(g.PatternSite(n.Span, pattern, ok, rewrite))
}

func startsBareList(n *node) bool {
	for n.Parent != nil && n.Previous() == nil {
		if n = n.Parent; n.Is("argument_list") {
			return true
		}
	}
	return false
}

// fits reports whether a literal with these delimiters would end right after content.
func fits(content string, opener, closer byte) bool {
	depth := 0
	for i := 0; i < len(content) && depth >= 0; i++ {
		switch content[i] {
		case '\\':
			i++
		case closer:
			depth--
		case opener:
			depth++
		}
	}
	return depth == 0
}
