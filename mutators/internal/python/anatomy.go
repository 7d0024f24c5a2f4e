package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// anatomyOf finds only the calls and the closures, since a decorator can see the rest.
func anatomyOf(function *node) g.Anatomy {
	body := function.Child("body")
	anatomy := g.Anatomy{Body: body.Span}
	body.Walk(func(n *node) {
		// An f-string may print its own source, and the parser takes the star of `*f()` for part of the callee.
		if callee := n.Child("function"); n.Is("call") && n.Within("string") == nil && !strings.HasPrefix(callee.Text, "*") {
			anatomy.Calls = append(anatomy.Calls, g.Call{Callee: callee.Span})
		}
		if n.Named && n.Is("function_definition", "lambda") && n.Within("string") == nil {
			anatomy.Closures = append(anatomy.Closures, g.Anatomy{Whole: n.Span, IsExpression: n.Is("lambda")})
		}
	})
	return anatomy
}
