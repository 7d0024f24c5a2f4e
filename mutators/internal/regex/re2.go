package regex

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// RE2 is the dialect of Go's regexp package.
var RE2 = Dialect{EndOfText: "z", ownAtom: re2Atom, ownMember: re2Escape}

var (
	re2Flags     = regexp.MustCompile(`^\(\?([imsU]*)(?:-([imsU]+))?\)`)
	re2Quoted    = regexp.MustCompile(`(?s)^\\Q(.*?)(?:\\E|$)`)
	re2CodePoint = regexp.MustCompile(`^\\x\{([[:xdigit:]]+)\}`)
	re2Property  = regexp.MustCompile(`^\\([pP])(?:([A-Z])|\{(\^?)(\w+)\})`)
	re2ASCIISet  = regexp.MustCompile(`^(?:\[:\^?[a-z]+:\]|\\([dDsSwW]))`)
)

// takeFlags reads a change of flags, such as (?i-s), which holds to the end of the group.
func (p *parser) takeFlags(n *node, flags *regexp.Regexp) bool {
	match := p.take(flags)
	if match != nil {
		n.kind, p.flags = branch, p.flags+match[1]
		for _, flag := range match[2] {
			p.flags = strings.ReplaceAll(p.flags, string(flag), "")
		}
	}
	return match != nil
}

func re2Atom(p *parser, n *node) bool {
	if p.takeFlags(n, re2Flags) {
		return true
	}
	if match := p.take(re2Quoted); match != nil {
		n.kind = branch
		for _, char := range match[1] {
			n.children = append(n.children, &node{char: char, flags: p.flags})
		}
		return true
	}
	if !strings.Contains(p.flags, "m") && p.eat("$") { // not before a last line feed
		n.kind, n.char = anchor, 'z'
		return true
	}
	if !p.sees(`\`) || !re2Escape(p, n) {
		return false
	}
	if n.translation != "" {
		n.translation = "[" + n.translation + "]"
	}
	return true
}

// re2Escape reads what means the same inside and outside a class, and translates it as a member of one.
func re2Escape(p *parser, n *node) bool {
	if match := p.take(re2CodePoint); match != nil {
		n.char = p.codePoint(match[1], 16)
	} else if match := p.take(re2Property); match != nil {
		n.char, n.translation = 'a', `\p{`+match[2]+match[4]+`}`
		if (match[1] == "P") != (match[3] == "^") {
			n.translation = `\P` + n.translation[2:]
		}
	} else if match := p.take(re2ASCIISet); match != nil {
		n.char, n.translation = re2Ranges(match[0])
		if p.require(n.translation != ""); match[1] != "" {
			n.kind, n.char = shorthand, rune(match[1][0])
		}
	} else {
		return false
	}
	return true
}

// re2Ranges spells a named set out, since regexp2 would let it reach beyond ASCII.
func re2Ranges(set string) (example rune, members string) {
	parsed, err := syntax.Parse("["+set+"]", syntax.Perl)
	if err != nil {
		return 0, ""
	}
	for ends := range slices.Chunk(parsed.Rune, 2) {
		example, members = ends[0], members+quote(ends[0])+"-"+quote(ends[1])
	}
	return example, members
}
