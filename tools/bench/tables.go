//go:build linux

package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

// A table is written as Markdown.
type table struct{ io.Writer }

func newTable(out io.Writer, headings ...string) table {
	_, _ = fmt.Fprintln(out)
	t := table{out}
	t.row(headings...)
	_, _ = fmt.Fprintln(out, strings.Repeat("|---", len(headings))+"|")
	return t
}

func (t table) row(cells ...string) { _, _ = fmt.Fprintln(t, "| "+strings.Join(cells, " | ")+" |") }

func whole(value float64) string { return fmt.Sprintf("%.0f", value) }

func times(ratio float64) string {
	if math.IsNaN(ratio) {
		return "no peer"
	}
	return fmt.Sprintf("%.1f×", ratio)
}

func printComparisons(out io.Writer, all []comparison) {
	printRuns(out, all)
	printLeads(out, all)
	printOwnCosts(out, all)
}

func printRuns(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Tool", "Runs", "Wall, s", "Mutants that ran tests", "Wall for each, ms", "In functions, ms", "CPU, s", "Memory, MB")
	for _, c := range all {
		for _, tool := range append([]string{inDocker}, c.peers...) {
			runs := c.samples[tool]
			took, each := runs.spread(wall), []string{"none", "", ""}
			if runs.stopped() {
				took = "stopped at " + whole(runs.median(wall))
			} else if !runs.judgedAny() {
				t.row(c.name, tool, fmt.Sprint(len(runs)), "does not run", "", "", "", "", "")
				continue
			}
			if runs.judgedAny() {
				each = []string{whole(runs.median(tested)), runs.spread(perMutant), runs.spread(perFunctionMutant)}
			}
			used := whole(runs.median(cpu))
			if share := runs[0].Share; share > 0 {
				took, used = fmt.Sprintf("%s, estimated from %.0f%%", took, 100*share), used+" for the sample"
			}
			t.row(c.name, tool, fmt.Sprint(len(runs)), took, each[0], each[1], each[2], used, whole(runs.median(memory)))
		}
	}
}

func printLeads(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "For each mutant in a function", "For each mutant, all included", "The whole run")
	var inFunctions, each []float64
	for i, c := range all {
		inFunctions, each = append(inFunctions, c.lead(perFunctionMutant, true)), append(each, c.lead(perMutant, true))
		t.row(c.name, times(inFunctions[i]), times(each[i]), times(c.lead(wall, false)))
	}
	t.row("geometric mean", times(geometricMean(inFunctions)), times(geometricMean(each)), "")
}

func printOwnCosts(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Docker, s", "Process sandbox, s", "Verdicts that differ", "Before the first mutant, s", "First plain test run, s",
		"Gain of a second worker", "Gain of two plain runs")
	for _, c := range all {
		docker, plain, gains := c.samples[inDocker], c.samples[testsAlone].median(wall), []string{"", ""}
		if alone := c.samples[oneWorker]; alone != nil {
			stage := func(s sample) float64 { return s.Mutants }
			gains[0] = fmt.Sprintf("%.2f×", alone.median(stage)/docker.median(stage))
			gains[1] = fmt.Sprintf("%.2f×", 2*plain/c.samples[testsPaired].median(wall))
		}
		process, differing := "", ""
		if runs := c.samples[inProcess]; runs != nil {
			process, differing = runs.spread(wall), fmt.Sprint(c.disagreements())
		}
		t.row(c.name, docker.spread(wall), process, differing,
			docker.spread(start), c.samples[testsAlone].spread(start), gains[0], gains[1])
	}
}

// printContest compares mutbox with one language's peer. The last three columns cover only the switched mutants, without start-up.
func printContest(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Peer", "Its mutants", "For each, ms", "mutbox's mutants", "For each, ms", "Lead", "Switched", "For each, ms", "Lead")
	var leads, switchedLeads []float64
	for i, c := range all {
		ours, theirs := c.samples[inDocker], c.samples[c.peers[0]]
		leads, switchedLeads = append(leads, c.lead(perMutant, true)), append(switchedLeads, theirs.median(perMutant)/ours.median(perSwitchedMutant))
		switched := "none | | "
		if first := ours[0]; first.Switched > 0 {
			switched = fmt.Sprintf("%.1f%% | %s | %s", 100*float64(first.Switched)/float64(first.Viable), ours.spread(perSwitchedMutant), times(switchedLeads[i]))
		}
		t.row(c.name, c.peers[0], whole(theirs.median(tested)), theirs.spread(perMutant), whole(ours.median(tested)), ours.spread(perMutant), times(leads[i]), switched)
	}
	if len(all) > 1 {
		t.row("geometric mean", "", "", "", "", "", times(geometricMean(leads)), "", "", times(geometricMean(switchedLeads)))
	}
}
