//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
)

// samples are the runs of one tool on one project.
type samples []sample

// A figure reads one number off a sample.
type figure func(sample) float64

func wall(s sample) float64   { return s.Wall }
func start(s sample) float64  { return s.Start }
func cpu(s sample) float64    { return s.CPU }
func memory(s sample) float64 { return s.Memory }
func tested(s sample) float64 { return float64(s.Tested) }

// These three are wall times in milliseconds.
func perMutant(s sample) float64         { return 1000 * s.Wall / float64(s.Tested) }
func perFunctionMutant(s sample) float64 { return 1000 * s.InFunctionsWall / float64(s.InFunctions) }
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

// judgedAny reports whether every run gave verdicts.
func (all samples) judgedAny() bool {
	return !slices.ContainsFunc(all, func(s sample) bool { return s.Tested == 0 })
}

func (all samples) stopped() bool {
	return slices.ContainsFunc(all, func(s sample) bool { return s.Stopped })
}

// lead returns the faster peer's figure divided by mutbox's, or NaN if no peer has one. Unless the figure needs verdicts,
// a peer that was stopped counts too, provided that it had run for longer than mutbox.
func (c comparison) lead(of figure, needsVerdicts bool) float64 {
	best := math.Inf(1)
	for _, peer := range c.peers {
		if runs := c.samples[peer]; runs.judgedAny() || !needsVerdicts && runs.stopped() && runs.median(of) >= c.samples[inDocker].median(of) {
			best = min(best, runs.median(of))
		}
	}
	if math.IsInf(best, 1) {
		return math.NaN()
	}
	return best / c.samples[inDocker].median(of)
}

// disagreements counts the mutants that one of mutbox's runs detected and another missed.
func (c comparison) disagreements() (count int) {
	runs := slices.Concat(c.samples[inDocker], c.samples[inProcess], c.samples[oneWorker])
	for id, detected := range runs[0].Detected {
		if slices.ContainsFunc(runs, func(s sample) bool { return s.Detected[id] != detected }) {
			count++
		}
	}
	return count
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
