package reports

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEditsAreEqualExactlyWhenTheirTextsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(most int) string {
		letters := make([]byte, random.IntN(most+1))
		for i := range letters {
			letters[i] = "ab"[random.IntN(2)]
		}
		return string(letters)
	}
	for range 300 {
		source := word(6)
		describer := NewDescriber(&Report{Files: map[string]*File{"f": {Source: source}}})
		editOf, textOf := map[string]Edit{}, map[Edit]string{}
		for range 60 {
			start := random.IntN(len(source) + 1)
			end, replacement := start+random.IntN(len(source)-start+1), word(3)
			text := source[:start] + replacement + source[end:]
			edit, _ := describer.Edit("f", Location{Position{1, start + 1}, Position{1, end + 1}}, replacement)
			if text == source {
				continue
			}
			other, seen := editOf[text]
			if otherText, taken := textOf[edit]; seen && other != edit || taken && otherText != text {
				t.Fatalf("%q to %q gives %v, and before %v", source, text, edit, other)
			}
			editOf[text], textOf[edit] = edit, text
		}
	}
}

func TestASamplesIntervalHoldsTheTruth(t *testing.T) {
	random, held := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		counts, sample := Counts{}, Sample{Size: 100, Population: 400}
		for _, mutant := range random.Perm(400)[:100] {
			counts[map[bool]Status{true: Killed, false: Survived}[mutant < 320]]++
		}
		if sample.estimate(counts); sample.Interval[0] <= 80 && 80 <= sample.Interval[1] {
			held++
		}
	}
	if held < 925 || held > 975 {
		t.Errorf("it held %d times in 1000", held)
	}
}

func TestGitHubGetsNoMoreThanItKeeps(t *testing.T) {
	r := largeReport()
	for path, file := range largeReport().Files {
		r.Files["copy/"+path] = file
	}
	mutants := r.Undetected()
	if summary := StepSummary(r, mutants); len(summary) > MaxStepSummary || !strings.Contains(string(summary), "Left out for want of room") {
		t.Errorf("the summary has %d bytes", len(summary))
	}
	if lines := strings.Count(Annotations(r, mutants, "error"), "\n"); lines != MaxAnnotations+1 {
		t.Errorf("%d commands", lines)
	}
	hostile := hostileReport()
	for line := range strings.Lines(Annotations(hostile, hostile.All(), "error")) {
		if !strings.HasPrefix(line, "::error file=") || strings.ContainsAny(line, "\x1b\r") || strings.Contains(line, "##[") {
			t.Errorf("project text got out of its command: %q", line)
		}
	}
}
