package jstest

import (
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang/node/npm"
)

// BrowserFiles is the file of the overlay that lists, as JSON, what Karma loads if it has no config.
const BrowserFiles = "reporters/files.json"

// UsesBrowser reports whether a step starts Karma.
func UsesBrowser(step npm.Step) bool { return nameOf(step) == "karma" }

// withOurKarmaConfig puts our config in the place of the project's, which it then loads.
func withOurKarmaConfig(step npm.Step, s start) npm.Step {
	own := step.KarmaConfig()
	var options []npm.Word
	for _, word := range step.Words[1:] {
		if !strings.HasPrefix(word.Value, "-") && slices.Contains([]string{".js", ".cjs", ".ts", ".coffee"}, path.Ext(word.Value)) {
			own = word.Value
		} else if word.Value != "start" {
			options = append(options, word)
		}
	}
	step.Variables = append(slices.Clip(step.Variables), "MUTBOX_KARMA_CONFIG="+npm.Quoted(own)[0].Text)
	step.Words = slices.Concat(step.Words[:1], npm.Quoted("start", s.reporter("karma.cjs")), options)
	return step
}
