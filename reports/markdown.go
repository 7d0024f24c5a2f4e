package reports

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
)

const maxUnjudgedInMarkdown, maxGapsInMarkdown = 10, 10

// writeMarkdown leaves out times, the version and test names, so that the same verdicts give the same bytes.
func writeMarkdown(w *bufio.Writer, r *Report) error {
	undetected := r.Undetected()
	_, err := w.Write(r.markdown(NewDescriber(r).Gaps(undetected), undetected, 0))
	return err
}

// markdown returns the page with the first gaps and the listed mutants. It stops adding rows after limit bytes, unless limit is 0.
func (r *Report) markdown(gaps []Gap, listed []Located, limit int) []byte {
	page := new(bytes.Buffer)
	counts := r.Counts()
	fmt.Fprintf(page, "# Mutation report\n\n**%s**", counts.scoreText())
	if _, ok := counts.Score(); ok {
		fmt.Fprintf(page, " = (Killed + Timeout) / (Killed + Timeout + Survived + NoCoverage) = %d / %d", counts.detected(), counts.counted())
	}
	if scope := r.run().Scope.phrases(codeSpanInText); len(scope) > 0 {
		fmt.Fprintf(page, "\n\n**Scope:** %s.", strings.Join(scope, dot.text))
	}
	if open := counts.Open(); open > 0 {
		fmt.Fprintf(page, "\n\nThe results are incomplete: no verdict for %s.", Plural(open, "mutant"))
	}
	if changed := r.run().Outdated; changed != "" {
		fmt.Fprintf(page, "\n\nSome verdicts are from before %s changed.", codeSpanInText(changed))
	}
	if unjudged := r.run().Unjudged; len(unjudged) > 0 {
		page.WriteString("\n\n**Not judged,** and so not in the score:\n")
		for _, u := range unjudged[:min(len(unjudged), maxUnjudgedInMarkdown)] {
			fmt.Fprintf(page, "\n- %s: %s", codeSpanInText(u.Place()), codeSpanInText(u.Reason))
		}
		if rest := len(unjudged) - maxUnjudgedInMarkdown; rest > 0 {
			fmt.Fprintf(page, "\n- and %d more", rest)
		}
	}
	page.WriteString("\n")
	writeFirstGaps(page, gaps)
	page.WriteString("\n| Status | Mutants |\n|---|--:|\n")
	fits := func(left int, what string) bool {
		if limit > 0 && page.Len() > limit {
			fmt.Fprintf(page, "\nLeft out for want of room: %s.\n", Plural(left, what))
		}
		return limit == 0 || page.Len() <= limit
	}
	statuses := counts.statuses()
	for i, status := range statuses {
		name := string(status)
		if !status.known() {
			name = codeSpan(name) + " (unknown)"
		}
		if !fits(len(statuses)-i, "row") {
			return page.Bytes()
		}
		fmt.Fprintf(page, "| %s | %d |\n", name, counts[status])
	}
	if len(listed) > 0 {
		page.WriteString("\n## Undetected mutants\n\n| Place | Status | Operator | Change | ID |\n|---|---|---|---|---|\n")
	}
	describer := NewDescriber(r)
	for i, m := range listed {
		if !fits(len(listed)-i, "mutant") {
			return page.Bytes()
		}
		place := fmt.Sprintf("%s:%d:%d", m.File, m.Location.Start.Line, m.Location.Start.Column)
		fmt.Fprintf(page, "| %s | %s | %s | %s | %s |\n", codeSpan(place), m.Status, codeSpan(m.MutatorName), codeSpan(describer.Change(m)), codeSpan(m.ID))
	}
	paths := r.paths()
	if len(paths) > 0 {
		page.WriteString("\n## Files\n\n| File | Score | Detected | Undetected |\n|---|--:|--:|--:|\n")
	}
	for i, path := range paths {
		if !fits(len(paths)-i, "file") {
			return page.Bytes()
		}
		own := (&Report{Files: map[string]*File{path: r.Files[path]}}).Counts()
		fmt.Fprintf(page, "| %s | %s | %d | %d |\n", codeSpan(path), strings.TrimPrefix(own.scoreText(), "score "), own.detected(), own.undetected())
	}
	return page.Bytes()
}

func writeFirstGaps(page *bytes.Buffer, gaps []Gap) {
	if len(gaps) == 0 {
		return
	}
	page.WriteString("\n## Which tests to write\n\n")
	for _, gap := range gaps[:min(len(gaps), maxGapsInMarkdown)] {
		place := Place{gap.File, gap.FirstLine, gap.LastLine}.String()
		fmt.Fprintf(page, "%d. %s (%s, %s).\n", gap.Rank, gap.adviceIn(codeSpanInText), codeSpanInText(place), Plural(len(gap.Mutants), "mutant"))
	}
	if rest := len(gaps) - maxGapsInMarkdown; rest > 0 {
		fmt.Fprintf(page, "\n`mutbox gaps` lists %d more.\n", rest)
	}
	page.WriteString("\n## Verdicts\n")
}

// codeSpan quotes a project's text as code in a table's cell, so that it cannot act as markup.
func codeSpan(text string) string {
	return strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(codeSpanInText(text))
}

// codeSpanInText does the same outside a table, where a bar needs no escape.
func codeSpanInText(text string) string {
	text = strings.ReplaceAll(Printable(head(text, MaxPathBytes)), "\n", " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if text == "" || strings.Contains(text, "`") || strings.HasSuffix(text, `\`) {
		text = " " + text + " "
	}
	return fence + text + fence
}
