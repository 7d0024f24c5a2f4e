package regex

import "regexp"

// Rust is the dialect of the regex crate, with the lookarounds and references of fancy-regex.
// Nested classes, operations on classes and the one-sided word boundaries are not read.
var Rust = Dialect{EndOfText: "z", ownAtom: rustAtom, ownMember: rustMember}

var (
	rustFlags     = regexp.MustCompile(`^\(\?([imsuxRU]*)(?:-([imsuxRU]+))?\)`)
	rustCodePoint = regexp.MustCompile(`^\\[uU]\{([[:xdigit:]]+)\}`)
	rustShorthand = regexp.MustCompile(`^\\[dDsSwW]`) // unlike RE2's, these take in all of Unicode
	rustWordEdge  = regexp.MustCompile(`^\\(?:[<>]|b\{[a-z])`)
	rustSetSign   = regexp.MustCompile(`^(?:\[(?:[^:]|$)|&&|--|~~)`)
)

func rustAtom(p *parser, n *node) bool {
	if p.takeFlags(n, rustFlags) {
		return true
	}
	p.require(!rustWordEdge.MatchString(p.text[p.at:]))
	return rustEscape(p, n, re2Atom)
}

func rustMember(p *parser, n *node) bool {
	p.require(!rustSetSign.MatchString(p.text[p.at:]))
	return rustEscape(p, n, re2Escape)
}

func rustEscape(p *parser, n *node, otherwise func(*parser, *node) bool) bool {
	if match := p.take(rustCodePoint); match != nil {
		n.char = p.codePoint(match[1], 16)
		return true
	}
	return !rustShorthand.MatchString(p.text[p.at:]) && otherwise(p, n)
}
