package reports

import (
	"fmt"
	"slices"
	"strings"
)

// maxNamedInScope bounds the names that one phrase about the scope lists.
const maxNamedInScope = 8

// phrases describes each way in which the run was narrowed. Every format that shows a score shows these beside it.
// quote marks the text that comes from the user or the project.
func (s Scope) phrases(quote func(string) string) (phrases []string) {
	if s.Mixed {
		return []string{"what several runs of different scopes have judged"}
	}
	say := func(holds bool, phrase string) {
		if holds {
			phrases = append(phrases, phrase)
		}
	}
	list := func(names ...string) string {
		var quoted []string
		for _, name := range names[:min(len(names), maxNamedInScope)] {
			quoted = append(quoted, quote(head(name, maxMessageBytes)))
		}
		if rest := len(names) - len(quoted); rest > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), rest)
		}
		return strings.Join(quoted, ", ")
	}
	named := func(noun string, names []string) string {
		if len(names) > 1 {
			noun += "s"
		}
		return "the " + noun + " " + list(names...)
	}
	if s.Sample != nil {
		phrases = append(phrases, s.Sample.phrase())
	}
	say(s.Shard != "", "only shard "+list(s.Shard))
	say(s.Diff != "" && !s.DiffLines, "only the code changed since "+list(s.Diff))
	say(s.Diff != "" && s.DiffLines, "only the lines changed since "+list(s.Diff))
	say(len(s.Mutants) > 0, "only "+named("mutant", s.Mutants))
	say(len(s.Lines) > 0, "only "+list(s.Lines...))
	say(len(s.Lines) == 0 && len(s.Paths) > 0 && !slices.Contains(s.Paths, "."), "only "+list(s.Paths...))
	say(len(s.Filters) > 0, "only the files chosen by "+list(s.Filters...))
	say(len(s.Filters) == 0 && s.Filtered, "only the files chosen by a glob, a language or a folder")
	say(len(s.Functions) > 0, "only the functions that match "+list(s.Functions...))
	say(len(s.SkipLines) > 0, "without the lines that match "+list(s.SkipLines...))
	say(slices.Contains(s.Operators, "all"), "all operators")
	say(len(s.Operators) > 0 && !slices.Contains(s.Operators, "all"), "only "+named("operator", s.Operators))
	say(len(s.SkipOperators) > 0, "without "+named("operator", s.SkipOperators))
	say(s.CoveredOnly, "only the mutants that a test reaches")
	return phrases
}

// splitsFunctions reports whether the run may have taken only some mutants of a function.
func (s Scope) splitsFunctions() bool {
	return len(s.Lines)+len(s.Mutants)+len(s.Operators)+len(s.SkipLines)+len(s.Shard)+len(s.Diff) > 0 || s.Sample != nil || s.Mixed
}

func unquoted(text string) string { return text }

// ScopeText says in one line which code the score covers. It is empty for a run of the whole project.
func (r *Report) ScopeText() string { return strings.Join(r.run().Scope.phrases(unquoted), dot.text) }

// Scope prints the line about the scope alone, for a command that gives the score in its own words.
func (t Terminal) Scope(r *Report) {
	p := t.printer(r)
	p.print(p.scopeLines()...)
}

func (p *printer) scopeLines() []line {
	if text := p.report.ScopeText(); text != "" {
		return []line{{{"scope: " + text, yellow}}}
	}
	return nil
}
