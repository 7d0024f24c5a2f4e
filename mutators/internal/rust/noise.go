package rust

import (
	"regexp"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

var (
	asksForSystem = regexp.MustCompile(`^(cfg!\((target_os|target_family)?|((std::)?env::)?consts::OS)`)
	// complainers are the macros whose format string is the message of a failure.
	complainers = g.Set("panic", "unreachable", "todo", "unimplemented", "anyhow", "bail", "ensure", "eprintln",
		"assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne")
	messageTakers = g.Set("expect", "expect_err", "context", "ok_or", "Err", "custom")
	coverageOff   = regexp.MustCompile(`\bcoverage\(off\)|\bno_coverage\b|not\(tarpaulin_include\)`)
)

// findNoise notes the regions of noise that n makes.
func (r *reader) findNoise(n *node) {
	switch n.Kind {
	case "if_expression":
		r.platform.Choose(&r.Collector, n.Child("condition"), n.Child("consequence"), n.Child("alternative"))
	case "function_item", "impl_item", "mod_item":
		if first := firstAttribute(n); coverageOff.MatchString(r.Text[first.Start:n.Start]) {
			r.Noisy(n.Span, g.NoCover)
		}
	case macroCall:
		arguments := n.Child("arguments").Parts()
		if position := formatPosition[macroName(n)]; complainers[macroName(n)] && position < len(arguments) {
			r.Noisy(syntax.Between(arguments[position].Start, n.End), g.Wording)
		}
	case "call_expression":
		r.message(n)
	}
}

// message finds the text in a call that makes an error, such as `Err(format!(..))` or `ParseError::new("..")`.
func (r *reader) message(call *node) {
	if !messageTakers[calledName(call)] && !g.ErrorName.MatchString(lastName(call.Child("function").Child("path"))) {
		return
	}
	for _, n := range call.Child("arguments").Parts() {
		if text := receiverOf(n); (isString(text) || macroName(text) == "format" || text.Child("function").Spells("String::from")) && g.IsWording(n) {
			r.Noisy(n.Span, g.Wording)
		}
	}
}
