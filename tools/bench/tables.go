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
	printDifferences(out, all)
	printOwnCosts(out, all)
}

func printRuns(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Tool", "Runs", "Wall, s", "Mutants that ran tests", "Wall for each, ms", "CPU, s", "Memory, MB")
	for _, c := range all {
		for _, tool := range append([]string{inDocker}, c.peers...) {
			runs := c.samples[tool]
			if len(runs) == 0 {
				continue
			}
			took, each := runs.spread(wall), []string{"none", ""}
			if runs.stopped() {
				took = "stopped at " + whole(runs.median(wall))
			} else if !runs.judgedAny() {
				t.row(c.name, tool, fmt.Sprint(len(runs)), "does not run", "", "", "", "")
				continue
			}
			if runs.judgedAny() {
				each = []string{whole(runs.median(tested)), runs.spread(perMutant)}
			}
			used := whole(runs.median(cpu))
			if share := runs[0].Share; share > 0 {
				took, used = fmt.Sprintf("%s, estimated from %.0f%%", took, 100*share), used+" for the sample"
			}
			t.row(c.name, tool, fmt.Sprint(len(runs)), took, each[0], each[1], used, whole(runs.median(memory)))
		}
	}
}

// printLeads says how many times faster mutbox is than each peer.
func printLeads(out io.Writer, all []comparison) {
	for _, peer := range all[0].peers {
		t := newTable(out, "Against "+peer, "For each mutant, all included", "The whole run")
		var each, runs []float64
		for i, c := range all {
			each, runs = append(each, c.lead(peer, perMutant, true)), append(runs, c.lead(peer, wall, false))
			t.row(c.name, times(each[i]), times(runs[i]))
		}
		t.row("geometric mean", times(geometricMean(each)), times(geometricMean(runs)))
	}
}

func printDifferences(out io.Writer, all []comparison) {
	var t table
	for _, c := range all {
		for _, other := range []string{earlier, inProcess, oneWorker} {
			if len(c.samples[other]) == 0 {
				continue
			}
			if t.Writer == nil {
				t = newTable(out, "Project", "Other run of mutbox", "Wall, s", "Verdicts that differ", "Mutants that only one has")
			}
			differing, unshared := c.differences(other)
			t.row(c.name, other, c.samples[other].spread(wall), fmt.Sprint(len(differing)), fmt.Sprint(unshared))
		}
	}
}

func printOwnCosts(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "First verdict, s", "First plain test run, s", "Later plain test run, s", "CPU of mutbox itself, %",
		"Gain of a second worker", "Gain of two plain runs")
	for _, c := range all {
		docker, plain, gains := c.samples[inDocker], c.samples[testsAlone], []string{"", ""}
		if alone := c.samples[oneWorker]; alone != nil {
			judging := func(s sample) float64 { return s.Wall - s.FirstVerdict }
			gains[0] = fmt.Sprintf("%.2f×", alone.median(judging)/docker.median(judging))
			gains[1] = fmt.Sprintf("%.2f×", 2*plain.median(wall)/c.samples[testsPaired].median(wall))
		}
		t.row(c.name, docker.spread(firstVerdict), plain.spread(firstVerdict), plain.spread(wall), docker.spread(ownShare), gains[0], gains[1])
	}
}

// printContest compares mutbox with one language's peer. The last three columns cover only the switched mutants, without start-up.
func printContest(out io.Writer, all []comparison) {
	t := newTable(out, "Project", "Peer", "Its mutants", "For each, ms", "mutbox's mutants", "For each, ms", "Lead", "Switched", "For each, ms", "Lead")
	var leads, switchedLeads []float64
	for i, c := range all {
		ours, theirs := c.samples[inDocker], c.samples[c.peers[0]]
		leads, switchedLeads = append(leads, c.lead(c.peers[0], perMutant, true)), append(switchedLeads, theirs.median(perMutant)/ours.median(perSwitchedMutant))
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
