package regex

import (
	"regexp"
	"strings"
)

// Ruby is the dialect of Onigmo. Subexpression calls, nested classes and the absence operator are not read.
var Ruby = Dialect{EndOfText: "z", OpenMinimum: true, ownAtom: rubyAtom, ownMember: rubyMember}

var (
	rubyNamedGroup = regexp.MustCompile(`\(\?<\w+>`)
	rubyReference  = regexp.MustCompile(`^\\k<(\w+)>`)
	rubyCodePoint  = regexp.MustCompile(`^\\(?:u\{([[:xdigit:]]{1,6})\}|x([[:xdigit:]]{1,2}))`)
	rubyProperty   = regexp.MustCompile(`^\\([pP])\{(\w+)\}`)
	rubyBracket    = regexp.MustCompile(`^\[:(\w+):\]`)
)

// A namedSet is what regexp2 takes, inside brackets, for a set that Ruby has a name for.
type namedSet struct {
	members string
	example rune
}

const hexDigits = "0-9a-fA-F"

var rubySets = map[string]namedSet{
	"alpha": {`\p{L}`, 'a'}, "alnum": {`\p{L}\d`, 'a'}, "digit": {`\d`, '0'}, "xdigit": {hexDigits, 'a'},
	"lower": {`\p{Ll}`, 'a'}, "upper": {`\p{Lu}`, 'A'}, "space": {`\s`, ' '}, "blank": {`\t\p{Zs}`, ' '},
	"word": {`\w`, 'a'}, "punct": {"\\p{P}$+<=>^`|~", '!'}, "cntrl": {`\p{Cc}`, '\n'}, "ascii": {`\x00-\x7F`, 'a'},
	"graph": {`!-~\u00A1-\uFFFF`, 'a'}, "print": {` -~\u00A0-\uFFFF`, 'a'},
}

func rubyAtom(p *parser, n *node) bool {
	switch {
	case p.eat("."): // `m` is what others call `s`
		n.kind, n.flags = dot, strings.ReplaceAll(n.flags, "m", "s")
	case p.sees("^$"): // always of a line
		n.kind, n.char, n.flags = anchor, p.char(), "m"
	case p.eat(`\Z`), p.eat(`\G`):
		n.kind, n.char = anchor, rune(p.text[p.at-1])
	case p.eat(`\H`):
		n.kind, n.char, n.translation = shorthand, 'H', "[^"+hexDigits+"]"
	case p.sees("("):
		rubyGroup(p, n)
	case p.sees(`\`):
		if match := p.take(rubyReference); match != nil {
			n.kind, n.number = reference, number(match[1], p.names[match[1]])
			p.require(n.number > 0)
		} else if !rubyEscape(p, n) {
			return false
		} else if n.translation != "" {
			n.translation = "[" + n.translation + "]"
		}
	default:
		return false
	}
	return true
}

func rubyGroup(p *parser, n *node) {
	// Beside a named group, a plain one captures nothing.
	idle := !strings.HasPrefix(p.text[p.at:], "(?") && rubyNamedGroup.MatchString(p.text)
	if idle {
		p.groups--
	}
	before := p.groups
	if p.group(n); idle {
		n.opener, n.number = "?:", 0
	}
	p.require(n.opener != "?<!" || p.groups == before)
}

func rubyMember(p *parser, n *node) bool {
	if match := p.take(rubyBracket); match != nil {
		set, ok := rubySets[match[1]]
		n.char, n.translation = set.example, set.members
		p.require(ok)
		return true
	}
	p.require(!p.sees("[") && !strings.HasPrefix(p.text[p.at:], "&&"))
	return rubyEscape(p, n)
}

// rubyEscape reads the escapes that mean the same inside and outside a class.
func rubyEscape(p *parser, n *node) bool {
	if match := p.take(rubyCodePoint); match != nil {
		n.char = p.codePoint(match[1]+match[2], 16)
		return true
	}
	switch match := p.take(rubyProperty); {
	case match != nil:
		n.char, n.translation = 'a', match[0] // regexp2 knows Unicode's own names
		if set, ok := rubySets[strings.ToLower(match[2])]; ok && match[1] == "p" {
			n.char, n.translation = set.example, set.members
		}
	case p.eat(`\h`):
		n.kind, n.char, n.translation = shorthand, 'h', hexDigits
	case p.eat(`\e`):
		n.char = '\x1b'
	default:
		return false
	}
	return true
}
