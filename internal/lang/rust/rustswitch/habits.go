package rustswitch

import (
	"regexp"
	"strings"

	"mutbox/internal/model"
)

// Habits say what a suite's source shows that it may do, and no trace would.
type Habits struct {
	// Builds says that it may start the compiler, which does not see the switch.
	Builds bool
	// EmbedsSource says that it has a source file as a string, which is then the instrumented one.
	EmbedsSource bool
	// SharesState says that one test may leave a value for another in its process.
	SharesState bool
	// seesLines and seesColumns say that its code can tell where it stands, which a mutant may change for the code after it.
	seesLines, seesColumns bool
}

var (
	building  = regexp.MustCompile(`"(cargo|rustc|CARGO|RUSTC)"|\b(trybuild|escargot|compiletest\w*|ui_test|macrotest)::`)
	embedding = regexp.MustCompile(`include_(str|bytes)!\s*\([^;]*(\.rs"|\bfile!)`)
	// A static can change unless its type is made of primitive ones, whose names are in lower case.
	sharedState = regexp.MustCompile(`(?m)(^|[^'])\bstatic\s+(mut\s|ref\s|\w+\s*:[^=;]*[A-Z])|\b(set_var|remove_var|set_current_dir|set_hook)\b`)
	lineUse     = regexp.MustCompile(`\bline!|Location::caller|\.location\(\)`)
	columnUse   = regexp.MustCompile(`(?s)\bcolumn!|(Location::caller|\.location\(\)).*\.column\(\)`)
)

// Read takes a Rust file of the suite, tests included. A build script may start the compiler, since it cannot build its own crate.
func (h *Habits) Read(text string, isBuildScript bool) {
	h.Builds = h.Builds || !isBuildScript && building.MatchString(text)
	h.EmbedsSource = h.EmbedsSource || embedding.MatchString(text)
	h.SharesState = h.SharesState || sharedState.MatchString(text)
	h.seesLines = h.seesLines || lineUse.MatchString(text)
	h.seesColumns = h.seesColumns || strings.Contains(text, "column") && columnUse.MatchString(text)
}

// MayBypass reports whether the suite may notice a mutant in its file, and yet not behind the switch.
func (h *Habits) MayBypass(m *model.Mutant) bool {
	movesLines := strings.Count(m.Source.Text[m.Start:m.End], "\n") != strings.Count(m.Replacement, "\n")
	return h.Builds || h.seesColumns || h.seesLines && movesLines
}
