package reports

import (
	"fmt"
	"regexp"
)

// maxUnjudgedOnScreen keeps the code that was not judged from pushing the mutants off a screen.
const maxUnjudgedOnScreen = 3

// Place returns the file's name, with a range of lines if only that part was not judged.
func (u Unjudged) Place() string {
	if u.FirstLine == 0 {
		return u.File
	}
	return fmt.Sprintf("%s:%d-%d", u.File, u.FirstLine, u.LastLine)
}

func (p *printer) unjudgedLines() (lines []line) {
	unjudged := p.report.run().Unjudged
	for _, u := range unjudged[:min(len(unjudged), maxUnjudgedOnScreen)] {
		lines = append(lines, line{{head("not judged: "+u.Place()+": "+u.Reason, maxMessageBytes), magenta}})
	}
	if rest := len(unjudged) - len(lines); rest > 0 {
		lines = append(lines, line{{fmt.Sprintf("not judged: %d more, which the report lists", rest), magenta}})
	}
	return lines
}

// unjudgedNotices match the notices in which older reports name code that was not judged.
var unjudgedNotices = []*regexp.Regexp{
	regexp.MustCompile(`^(.+) is skipped: (it .+)`),
	regexp.MustCompile(`^not mutated, for want of tests, are (.+) and the \w+ code beside it: (.+)`),
}

// migrateUnjudged fills Unjudged in a report from before Inputs and Unjudged were recorded.
func (r *Run) migrateUnjudged() {
	if r.Inputs != nil || r.Unjudged != nil {
		return
	}
	for _, notice := range r.Notices {
		for _, pattern := range unjudgedNotices {
			if found := pattern.FindStringSubmatch(notice); found != nil && found[2] != "it is generated" {
				r.Unjudged = append(r.Unjudged, Unjudged{File: found[1], Reason: found[2]})
			}
		}
	}
}
