package ruby

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var asksForSystem = regexp.MustCompile(`^(RUBY_PLATFORM|RbConfig::CONFIG\[.host_os.\])`)

// findNoise notes the regions of noise that n makes.
func (r *reader) findNoise(n *node) {
	switch condition := n.Child("condition"); n.Kind {
	case "if", "elsif", "conditional":
		r.platform.Choose(&r.Collector, condition, n.Child("consequence"), n.Child("alternative"))
	case "unless":
		r.platform.Choose(&r.Collector, condition, n.Child("alternative"), n.Child("consequence"))
	case "if_modifier":
		r.platform.Choose(&r.Collector, condition, n.Child("body"))
	case "unless_modifier":
		r.platform.Choose(&r.Collector, condition, nil, n.Child("body"))
	case "when":
		if body := n.Child("body"); body != nil && n.First() != body {
			r.Noisy(n.Span, r.platform.Case(textOf(n.Parent.Child("value")), strings.TrimSpace(r.text[n.First().Start:body.Start])))
		}
	case "assignment":
		if name := n.Child("left"); name.Is("constant") {
			r.Noisy(n.Span, r.platform.Learn(name.Text, n.Child("right").Text))
		}
	case "method", "singleton_method":
		if code := codeOf(n.Child("body")).First(); isRaise(code) && g.Unimplemented.MatchString(code.Text) {
			r.Noisy(n.Span, g.Stub)
		}
	case heredocOpener:
		r.Noisy(n.Children[0].Span, noiseOfHeredoc(n))
	}
	if isMessage(n) {
		r.Noisy(n.Span, g.Wording)
	}
}

// isMessage reports whether n is the text in a call that makes an error or gives a warning.
func isMessage(n *node) bool {
	if !n.Parent.Is("argument_list") {
		return false
	}
	call, text := n.Parent.Parent, n
	for text.Is("binary") || text.Is("call") && text.Child("receiver") != nil {
		text = text.Children[0]
	}
	if !isText(text) {
		return false
	}
	method, maker := call.Child("method"), call.Child("receiver")
	if method.Is("super") {
		maker = call.Within("class").Child("name")
	}
	isRaised := call.Parent.Is("argument_list") && isRaise(call.Parent.Parent)
	makesError := method.Spells("new", "super") && (isRaised || g.ErrorName.MatchString(textOf(maker)))
	return callsPlainly(call, "raise", "fail", "warn", "abort") || makesError && (text.Is(heredocOpener) || g.IsWording(n))
}

// noiseOfHeredoc is for its body, which lies outside the argument that its opener starts.
func noiseOfHeredoc(opener *node) g.Noise {
	for opener.Field == "receiver" {
		opener = opener.Parent
	}
	if isMessage(opener) {
		return g.Wording
	}
	return 0
}
