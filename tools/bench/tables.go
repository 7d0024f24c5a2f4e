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

func printContest(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Tool", "Runs", "Wall, s", "Mutants that ran tests", "Wall for each, ms", "CPU, s", "Memory, MB", "mutbox's lead")
	var leads []float64
	for i, c := range all {
		leads = append(leads, c.lead(perMutant, true))
		for at, tool := range []string{inDocker, c.peers[0]} {
			runs := c.samples[tool]
			t.row(c.name, tool, fmt.Sprint(len(runs)), runs.spread(wall), whole(runs.median(tested)), runs.spread(perMutant),
				whole(runs.median(cpu)), whole(runs.median(memory)), []string{times(leads[i]), ""}[at])
		}
	}
	if len(all) > 1 {
		t.row("geometric mean", "", "", "", "", "", "", "", times(geometricMean(leads)))
	}
}

// printSwitched compares the time for each switched mutant, without start-up, with the peer's time for each mutant, start-up included.
func printSwitched(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Switched, of the viable mutants", "Wall for each, ms", "mutbox's lead")
	var leads []float64
	each := func(s sample) float64 { return 1000 * s.SwitchedWall / float64(s.SwitchedTested) }
	for i, c := range all {
		runs := c.samples[inDocker]
		leads = append(leads, c.samples[c.peers[0]].median(perMutant)/runs.median(each))
		t.row(c.name, fmt.Sprintf("%.1f%%", 100*float64(runs[0].Switched)/float64(runs[0].Viable)), runs.spread(each), times(leads[i]))
	}
	t.row("geometric mean", "", "", times(geometricMean(leads)))
}
