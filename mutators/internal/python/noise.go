package python

import (
	"regexp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var asksForSystem = regexp.MustCompile(`^(sys\.platform|os\.name|platform\.system\(\))`)

var (
	comparesVersion = regexp.MustCompile(`^sys\.version_info(?:\[:[23]\])?\s*(?:<|(>=))\s*\((?:2\b.*|3,?|3,\s*(?:\d|10))\)$`)
	comparesMajor   = regexp.MustCompile(`^sys\.version_info(?:\[0\]|\.major)\s*(?:==\s*2|<\s*3|(==\s*3|>=\s*3|>\s*2))$`)
)

// holdsOnEveryPython decides a test for a version before 3.10, which mutbox does not run on.
func holdsOnEveryPython(test string) (holds, known bool) {
	for _, pattern := range []*regexp.Regexp{comparesVersion, comparesMajor} {
		if match := pattern.FindStringSubmatch(test); match != nil {
			return match[1] != "", true
		}
	}
	return false, false
}

// findNoise notes the regions of noise that n makes.
func (r *reader) findNoise(n *node) {
	switch n.Kind {
	case "if_statement", "elif_clause":
		var later []*node
		if n.Is("if_statement") {
			later = n.Parts()[2:]
		}
		r.platform.Choose(&r.Collector, n.Child("condition"), n.Child("consequence"), later...)
	case "conditional_expression":
		r.platform.Choose(&r.Collector, n.First().NextPart(), n.First(), n.LastChild())
	case "assignment":
		if name, value := n.Child("left"), n.Child("right"); name.Is("identifier") && value != nil {
			r.noiseOfAssignment(n.Parent, name, value)
		}
	case "function_definition":
		if r.isAbstract(n) {
			r.Noisy(n.Outermost("decorated_definition").Span, g.Stub)
		}
	case "decorator":
		if isAbstractMark(n) {
			r.Noisy(n.Span, g.Stub)
		}
	case "assert_statement":
		if message := n.First().NextPart(); message != nil {
			r.Noisy(message.Span, g.Wording)
		}
	case "call":
		r.noiseOfArguments(n)
	}
}

func (r *reader) noiseOfAssignment(statement, name, value *node) {
	if statement.Parent.Is("module") {
		r.Noisy(statement.Span, r.platform.Learn(name.Text, value.Text))
	}
	// `message = "..."`, for the error or the warning in the next statement.
	if call := statement.NextPart().First(); call.Is("call") && isText(value) && r.takesMessage(call) {
		if message := call.Child("arguments").First(); message.Spells(name.Text) {
			r.Noisy(statement.Span, g.Wording)
			r.Noisy(message.Span, g.Wording)
		}
	}
}

func isAbstractMark(n *node) bool {
	return n.Is("decorator") && strings.HasPrefix(lastName(n.First()), "abstract")
}

// isAbstract finds a function that only says that it is not implemented, or is abstract and has no code.
func (r *reader) isAbstract(function *node) bool {
	code := firstCode(function.Child("body"))
	switch {
	case code.NextPart() != nil:
		return false
	case code.Is("raise_statement"):
		return code.First().Inside("call").Spells("NotImplementedError")
	}
	return (code == nil || code.Spells("...", "pass")) && function.Parent.Is("decorated_definition") && slices.ContainsFunc(function.Parent.Children, isAbstractMark)
}

func (r *reader) noiseOfArguments(call *node) {
	function := call.Child("function")
	takesMessage := r.takesMessage(call) || lastName(function) == "ArgumentParser"
	for _, n := range call.Child("arguments").Parts() {
		keyword, value := n.Child("name"), n
		if n.Is("keyword_argument") {
			value = n.Child("value")
		}
		switch {
		case value.Is("string") && g.IsUTF8(value.Text) && (keyword.Spells("encoding") || lastName(function) == "encode" || lastName(function) == "decode"):
			r.Noisy(n.Span, g.SpelledDefault)
		case keyword.Spells("stacklevel"), isText(value) && (keyword.Spells("help", "epilog", "metavar") || takesMessage && g.IsWording(n)):
			r.Noisy(n.Span, g.Wording)
		}
	}
}

// takesMessage finds the calls that make an error or give a warning.
func (r *reader) takesMessage(call *node) bool {
	function := call.Child("function")
	name := lastName(function)
	if class := call.Within("class_definition"); name == "__init__" && class != nil {
		name = class.Child("name").Text
	}
	return call.Parent.Is("raise_statement") || g.ErrorName.MatchString(name) || name == "warn" || name == "deprecated" ||
		function.Spells("parser.error", "sys.exit")
}

// isText reports whether n is surely a string, which a literal shapes.
func isText(n *node) bool {
	switch n = unwrap(n); {
	case n.Is("binary_operator") && n.Children[1].Is("+", "%"):
		return isText(n.Children[2]) || isText(n.Children[0])
	case n.Is("call") && n.Child("function").Spells("_", "gettext"):
		return isText(n.Child("arguments").First())
	case n.Is("call"):
		return lastName(n.Child("function")) == "format" && isText(n.Child("function").Child("object"))
	}
	return n.Is("string", "concatenated_string")
}
