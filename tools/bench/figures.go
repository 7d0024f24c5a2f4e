//go:build linux

package main

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"mutbox/reports"
)

// samples are the runs of one tool on one project.
type samples []sample

// A figure reads one number off a sample.
type figure func(sample) float64

func wall(s sample) float64   { return s.Wall }
func cpu(s sample) float64    { return s.CPU }
func memory(s sample) float64 { return s.Memory }
func tested(s sample) float64 { return float64(s.Tested) }

func firstVerdict(s sample) float64 { return s.FirstVerdict }

// ownShare is the percentage of a run's CPU time that the tool's own process took.
func ownShare(s sample) float64 { return 100 * s.OwnCPU / s.CPU }

// These two are wall times in milliseconds.
func perMutant(s sample) float64         { return 1000 * s.Wall / float64(s.Tested) }
func perSwitchedMutant(s sample) float64 { return 1000 * s.SwitchedWall / float64(s.SwitchedTested) }

func (all samples) sorted(of figure) []float64 {
	values := make([]float64, len(all))
	for i, s := range all {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values
}

func (all samples) median(of figure) float64 {
	values := all.sorted(of)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// spread gives the median, and the least and the most if there are several.
func (all samples) spread(of figure) string {
	values := all.sorted(of)
	if len(values) == 1 {
		return fmt.Sprintf("%.1f", values[0])
	}
	return fmt.Sprintf("%.1f (%.1f–%.1f)", all.median(of), values[0], values[len(values)-1])
}

// judgedAny reports whether the tool ran, and every run gave verdicts.
func (all samples) judgedAny() bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(s sample) bool { return s.Tested == 0 })
}

func (all samples) stopped() bool {
	return slices.ContainsFunc(all, func(s sample) bool { return s.Stopped })
}

// lead returns a peer's figure divided by mutbox's, or NaN if the peer has none. Unless the figure needs verdicts,
// a peer that was stopped counts too, provided that it had run for longer than mutbox.
func (c comparison) lead(peer string, of figure, needsVerdicts bool) float64 {
	ours, theirs := c.samples[inDocker].median(of), c.samples[peer]
	if theirs.judgedAny() || !needsVerdicts && theirs.stopped() && theirs.median(of) >= ours {
		return theirs.median(of) / ours
	}
	return math.NaN()
}

// differences describes each mutant on which another step's mutbox disagrees with the usual one, in any round.
// It also counts the mutants that only one of them has.
func (c comparison) differences(other string) (differing []string, unshared int) {
	ours, theirs := c.samples[inDocker], c.samples[other]
	if len(theirs) == 0 {
		return nil, 0
	}
	shared := 0
	for _, id := range slices.Sorted(maps.Keys(ours[0].Verdicts)) {
		if _, found := theirs[0].Verdicts[id]; !found {
			continue
		}
		shared++
		for round := range theirs {
			if a, b := ours[round].Verdicts[id], theirs[round].Verdicts[id]; !agree(a, b) {
				differing = append(differing, fmt.Sprintf("%s is %s for %s, and %s for %s", id, a, inDocker, b, other))
				break
			}
		}
	}
	return differing, len(ours[0].Verdicts) + len(theirs[0].Verdicts) - 2*shared
}

// agree reports whether two verdicts count alike in the score.
func agree(a, b reports.Status) bool {
	return a == b || a.Detected() && b.Detected() || a.Undetected() && b.Undetected()
}

// geometricMean leaves out NaN.
func geometricMean(values []float64) float64 {
	var logs, count float64
	for _, value := range values {
		if !math.IsNaN(value) {
			logs, count = logs+math.Log(value), count+1
		}
	}
	return math.Exp(logs / count)
}
