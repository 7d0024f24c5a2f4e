package gotest

import (
	"regexp"
	"strings"

	"mutbox/internal/lang"
)

// maxEntryBytes is enough of one message to hold what testify says after its trace.
const maxEntryBytes = 4 << 10

// A rank says how likely an entry of a test's output is to be its failure.
type rank int

const (
	printed rank = iota + 1
	logged
	complaining
	markedAsError
	panicking
)

var (
	logPrefix = regexp.MustCompile(`^\s+\S+\.go:\d+:(\s|$)`)
	complaint = regexp.MustCompile(`(?i)\b(want|got|expect|unexpected|fail|err|mismatch|should|must|wrong|diff)|!=|\.go:\d+:\s*$`)
	// testifyTrace matches what testify puts between the place and the message.
	testifyTrace = regexp.MustCompile(`(?s)\s*Error Trace:.*?\n\s*Error:\s*`)
)

// A failure picks the entry of a test's output that says why it failed. Before Go 1.27, t.Log and t.Error print alike.
// So it takes the first entry that reads like a complaint, or else the last that was logged, as that of t.Fatal is.
type failure struct {
	entry string
	rank  rank
	// open says that the next indented line belongs to the entry.
	open bool
}

func (f *failure) add(line string, isError bool) {
	var found rank
	switch starts := logPrefix.MatchString(line); {
	case strings.HasPrefix(line, "panic: "):
		found = panicking
	case isError && (starts || !f.open):
		found = markedAsError
	case starts && complaint.MatchString(line):
		found = complaining
	case starts:
		found = logged
	case f.open && strings.HasPrefix(line, " ") && len(f.entry) < maxEntryBytes:
		f.entry += line
		return
	default:
		found = printed
	}
	if f.open = found > f.rank || found == logged && f.rank <= logged; f.open {
		f.entry, f.rank = line, found
	}
}

func (f failure) String() string { return lang.Brief(testifyTrace.ReplaceAllString(f.entry, " ")) }
