package regex

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	hexEscape   = regexp.MustCompile(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
	octalEscape = regexp.MustCompile(`^(?:0[0-7]{0,2}|[0-7]{3})`)
	octalMember = regexp.MustCompile(`^[0-7]{1,3}`)
	numberedRef = regexp.MustCompile(`^[1-9]\d?`)

	controls = map[rune]rune{'a': '\a', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}
)

// escape reads what follows a backslash.
func (p *parser) escape(n *node, inClass bool) {
	octal := octalEscape
	if inClass {
		octal = octalMember
	}
	if match := p.take(hexEscape); match != nil {
		n.char = p.codePoint(match[0][1:], 16)
	} else if match := p.take(octal); match != nil {
		n.char = p.codePoint(match[0], 8)
	} else if match := p.take(numberedRef); match != nil {
		n.kind, n.number = reference, number(match[0], 0)
		p.require(!inClass && n.number <= p.groups)
	} else {
		p.escapedChar(n, inClass)
	}
}

func (p *parser) codePoint(digits string, base int) rune {
	code, err := strconv.ParseInt(digits, base, 32)
	p.require(err == nil && code <= unicode.MaxRune)
	return rune(code)
}

func (p *parser) escapedChar(n *node, inClass bool) {
	n.char = p.char()
	switch {
	case strings.ContainsRune("dDsSwW", n.char):
		n.kind = shorthand
	case !inClass && strings.ContainsRune("bB", n.char):
		n.kind = boundary
	case !inClass && n.char == 'A':
		n.kind = anchor
	case !inClass && strings.ContainsRune(p.EndOfText, n.char):
		n.kind, n.char = anchor, 'z'
	case controls[n.char] != 0:
		n.char = controls[n.char]
	default:
		p.require(n.char > unicode.MaxASCII || !unicode.IsLetter(n.char))
	}
}

// class reads what follows an opening bracket. A closing one that comes first is a member.
func (p *parser) class(n *node) {
	n.kind, n.negated = class, p.eat("^")
	for p.more() && (len(n.children) == 0 || !p.sees("]")) {
		member := p.member()
		if !strings.HasPrefix(p.text[p.at:], "-]") && p.eat("-") {
			last := p.member()
			p.require(member.kind == literal && last.kind == literal && member.char <= last.char)
			member.kind, member.last, member.end = interval, last.char, last.end
		}
		n.children = append(n.children, member)
	}
	p.require(p.eat("]"))
}

func (p *parser) member() *node {
	n := &node{start: p.at, flags: p.flags}
	switch {
	case p.ownMember != nil && p.ownMember(p, n):
	case p.eat(`\`):
		p.escape(n, true)
	default:
		n.char = p.char()
	}
	n.end = p.at
	return n
}
