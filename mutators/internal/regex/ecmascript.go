package regex

import (
	"regexp"
	"strings"
	"unicode"
)

// ECMAScript is the dialect of JavaScript. The set operations of the flag `v` are not read.
var ECMAScript = Dialect{ownAtom: scriptAtom, ownMember: scriptEscape}

var (
	scriptReference = regexp.MustCompile(`^\\k<(\w+)>`)
	scriptCodePoint = regexp.MustCompile(`^\\(?:u\{([[:xdigit:]]{1,6})\}|u([[:xdigit:]]{4})|x([[:xdigit:]]{2}))`)
	scriptProperty  = regexp.MustCompile(`^(\\[pP])\{(?:\w+=)?(\w+)\}`)
	scriptControl   = regexp.MustCompile(`^\\c([A-Za-z])`)
	// scriptLetter matches the letters that a backslash leaves as they are.
	scriptLetter = regexp.MustCompile(`^\\([aceg-mo-qux-zACE-RT-VX-Z])`)
	setOperation = regexp.MustCompile(`\[(?:\\.|[^\\\]])*(?:\[|--|&&|\\q)`)
)

// ParseECMAScript is Parse for a pattern with the flags of a RegExp.
func ParseECMAScript(text, flags string) (Pattern, bool) {
	if strings.Contains(flags, "v") && setOperation.MatchString(text) {
		return Pattern{}, false
	}
	return Parse(ECMAScript, text, Use{Flags: OnlyFlags("imsu", strings.ReplaceAll(flags, "v", "u"))})
}

func scriptAtom(p *parser, n *node) bool {
	if match := p.take(scriptReference); match != nil {
		n.kind, n.number = reference, p.names[match[1]]
		p.require(n.number > 0)
		return true
	}
	switch {
	case !strings.Contains(p.flags, "m") && p.eat("$"): // not before a last line feed
		n.kind, n.char, n.translation = anchor, '$', `\z`
	case p.eat("[]"):
		n.translation = `[^\s\S]`
	case p.eat("[^]"):
		n.kind, n.negated, n.translation = class, true, `[\s\S]`
	case p.eat("["):
		scriptClass(p, n)
	default:
		return scriptEscape(p, n)
	}
	return true
}

// scriptClass reads what follows an opening bracket. A dash beside a shorthand is a member, except with the flag `u`.
func scriptClass(p *parser, n *node) {
	n.kind, n.negated = class, p.eat("^")
	isChar := func(member *node) bool { return member.kind == literal && member.translation == "" }
	for p.more() && !p.sees("]") {
		first := p.member()
		n.children = append(n.children, first)
		if !p.sees("-") || strings.HasPrefix(p.text[p.at:], "-]") {
			continue
		}
		if dash, last := p.member(), p.member(); isChar(first) && isChar(last) {
			p.require(first.char <= last.char)
			first.kind, first.last, first.end = interval, last.char, last.end
		} else {
			p.require(!strings.Contains(p.flags, "u"))
			n.children = append(n.children, dash, last)
		}
	}
	p.require(p.eat("]"))
}

// scriptEscape reads the escapes that mean the same inside and outside a class.
func scriptEscape(p *parser, n *node) bool {
	if match := p.take(scriptCodePoint); match != nil {
		n.char = p.codePoint(match[1]+match[2]+match[3], 16)
	} else if match := p.take(scriptProperty); match != nil {
		n.char, n.translation = 'a', match[1]+"{"+match[2]+"}"
	} else if match := p.take(scriptControl); match != nil {
		n.char = unicode.ToUpper(rune(match[1][0])) - '@'
	} else if match := p.take(scriptLetter); match != nil {
		n.char = rune(match[1][0])
	} else {
		return false
	}
	return true
}
