// Package regex mutates regular expressions, and looks for texts that tell a mutant from its original.
package regex

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// MaxSize is the most bytes in a pattern that is read.
	MaxSize = 4096
	// MaxDepth is the deepest nesting of groups that is read.
	MaxDepth  = 100
	unbounded = -1
)

// A Dialect holds what differs between the patterns of two languages.
type Dialect struct {
	EndOfText   string // the letters that, after a backslash, match only at the very end
	OpenMinimum bool   // {,3} is a quantifier, and not text
	// ownAtom and ownMember, if set, get the first look at an item and at a member of a class. They report whether they read it.
	ownAtom, ownMember func(*parser, *node) bool
}

type kind uint8

const (
	literal kind = iota
	dot
	anchor
	boundary
	shorthand
	class      // children are literals, shorthands and intervals
	interval   // from char to last
	repetition // one child, then the quantifier
	group      // children are branches; the whole pattern is one too
	branch
	reference
)

type node struct {
	kind       kind
	start, end int
	children   []*node
	flags      string // those in force here
	char, last rune   // for anchors, boundaries and shorthands, the letter or sign
	negated    bool
	// opener is what follows a group's parenthesis, less any name: "", "?:", "?<=", "?P".
	opener   string
	number   int // of the group that is captured, referred to or tested
	min, max int
	mode     string // "?" for a lazy repetition, "+" for a possessive one
	behind   bool   // within a lookbehind, whose width must stay fixed
	// translation, if set, is how regexp2 spells this leaf.
	translation string
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

type parser struct {
	Dialect
	text   string
	at     int
	flags  string
	behind bool
	depth  int
	groups int
	names  map[string]int
	failed bool
}

var (
	globalFlags = regexp.MustCompile(`^\(\?([aiLmsux]+)\)`)
	groupOpener = regexp.MustCompile(`^\((?:\?(?:[=!>]|<[=!]|P?<(\w+)>|\((\w+)\)|([aiLmsux]*)(?:-([imsx]+))?:))?`)
	namedRef    = regexp.MustCompile(`^\(\?P=(\w+)\)`)
	bounds      = regexp.MustCompile(`^\{(\d{0,9})(,?)(\d{0,9})\}`)
)

// parse returns nil for a pattern that it does not understand.
func parse(d Dialect, text, flags string) *node {
	if len(text) > MaxSize || !utf8.ValidString(text) {
		return nil
	}
	p := parser{Dialect: d, text: text, flags: flags, names: map[string]int{}}
	for p.skipLayout(); ; p.skipLayout() {
		match := p.take(globalFlags)
		if match == nil {
			break
		}
		p.flags += match[1]
	}
	root := &node{kind: group, opener: "?:", end: len(text), children: p.branches()}
	if p.failed || p.at < len(text) {
		return nil
	}
	return root
}

func (p *parser) more() bool { return !p.failed && p.at < len(p.text) }

func (p *parser) sees(chars string) bool {
	return p.more() && strings.IndexByte(chars, p.text[p.at]) >= 0
}

func (p *parser) eat(prefix string) bool {
	found := strings.HasPrefix(p.text[p.at:], prefix)
	if found {
		p.at += len(prefix)
	}
	return found
}

func (p *parser) take(pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(p.text[p.at:])
	if match != nil {
		p.at += len(match[0])
	}
	return match
}

func (p *parser) char() rune {
	p.require(p.more())
	r, size := utf8.DecodeRuneInString(p.text[p.at:])
	p.at += size
	return r
}

func (p *parser) require(condition bool) { p.failed = p.failed || !condition }

func (p *parser) skipLayout() {
	verbose := strings.Contains(p.flags, "x")
	for p.more() {
		switch {
		case p.eat("(?#"):
			for p.more() && !p.sees(")") {
				p.at++
			}
			p.require(p.eat(")"))
		case verbose && p.sees(" \t\n\r\v\f"):
			p.at++
		case verbose && p.sees("#"):
			for p.more() && !p.sees("\n") {
				p.at++
			}
		default:
			return
		}
	}
}

func (p *parser) branches() (all []*node) {
	for more := true; more; more = p.eat("|") {
		b := &node{kind: branch, start: p.at}
		for p.skipLayout(); p.more() && !p.sees("|)"); p.skipLayout() {
			b.children = append(b.children, p.repeated(p.atom()))
		}
		b.end = p.at
		all = append(all, b)
	}
	return all
}

func (p *parser) repeated(item *node) *node {
	p.skipLayout()
	n := &node{kind: repetition, start: p.at, children: []*node{item}, behind: p.behind}
	if !p.quantifier(n) {
		return item
	}
	if p.sees("?+") {
		n.mode = string(p.char())
	}
	n.end = p.at // the span is that of the quantifier alone
	p.require(item.kind != anchor && item.kind != boundary && (n.max == unbounded || n.min <= n.max))
	return n
}

func (p *parser) quantifier(n *node) bool {
	switch {
	case p.eat("*"):
		n.max = unbounded
	case p.eat("+"):
		n.min, n.max = 1, unbounded
	case p.eat("?"):
		n.max = 1
	case p.sees("{"):
		match := bounds.FindStringSubmatch(p.text[p.at:])
		if match == nil || (match[1] == "" && (match[2] == "" || !p.OpenMinimum)) {
			return false
		}
		p.at += len(match[0])
		n.min, n.max = number(match[1], 0), number(match[3], unbounded)
		if match[2] == "" {
			p.require(match[3] == "")
			n.max = n.min
		}
	default:
		return false
	}
	return true
}

func number(digits string, otherwise int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return otherwise
}

func (p *parser) atom() *node {
	n := &node{start: p.at, flags: p.flags, behind: p.behind}
	switch {
	case p.quantifier(&node{}): // with nothing to repeat
		p.failed = true
	case p.ownAtom != nil && p.ownAtom(p, n):
	case p.sees("("):
		p.group(n)
	case p.eat("["):
		p.class(n)
	case p.eat(`\`):
		p.escape(n, false)
	case p.eat("."):
		n.kind = dot
	case p.sees("^$"):
		n.kind, n.char = anchor, p.char()
	default:
		n.char = p.char()
	}
	n.end = p.at
	return n
}

func (p *parser) group(n *node) {
	if match := p.take(namedRef); match != nil {
		n.kind, n.number = reference, p.names[match[1]]
		p.require(n.number > 0)
		return
	}
	match := p.take(groupOpener)
	name, tested, set, cleared := match[1], match[2], match[3], match[4]
	n.kind, n.opener = group, match[0][1:]
	switch {
	case n.opener == "" || name != "":
		p.groups++
		if n.number = p.groups; name != "" {
			n.opener, p.names[name] = "?P", n.number
		}
	case tested != "":
		n.opener, n.number = "?(", number(tested, p.names[tested])
	case strings.HasSuffix(n.opener, ":"):
		n.opener = "?:"
	}
	for _, flag := range cleared {
		p.flags = strings.ReplaceAll(p.flags, string(flag), "")
	}
	p.flags += set
	p.behind = p.behind || strings.HasPrefix(n.opener, "?<")
	p.depth++
	p.require(p.depth <= MaxDepth)
	n.children = p.branches()
	p.depth--
	p.flags, p.behind = n.flags, n.behind
	p.require(p.eat(")"))
}
