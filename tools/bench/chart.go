//go:build linux

package main

import (
	"bytes"
	_ "embed"
	"os"
	"text/template"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// The chart's measures, in pixels.
const (
	chartTop, barHeight, projectGap = 48, 20, 14
	barsLeft, longestBar            = 180, 440
)

type bar struct {
	Project, Tool, Label string
	Top, Width, End      int
}

// writeChart draws the wall time for each mutant that ran tests, on one linear scale.
func writeChart(path string, all []comparison) error {
	tools, slowest := []string{inDocker}, 0.0
	for _, peer := range all[0].peers {
		if peer != earlier {
			tools = append(tools, peer)
		}
	}
	for _, c := range all {
		for _, tool := range tools {
			if runs := c.samples[tool]; runs.judgedAny() {
				slowest = max(slowest, runs.median(perMutant))
			}
		}
	}
	var bars []bar
	top := chartTop
	for _, c := range all {
		for _, tool := range tools {
			b := bar{Tool: tool, Label: "does not run", Top: top}
			if tool == inDocker {
				b.Project = c.name
			}
			if runs := c.samples[tool]; runs.judgedAny() {
				b.Width, b.Label = int(longestBar*runs.median(perMutant)/slowest), whole(runs.median(perMutant))+" ms"
			} else if runs.stopped() {
				b.Label = "stopped with no verdicts"
			} else if len(runs) == 0 {
				b.Label = "not measured"
			}
			b.End = barsLeft + b.Width
			bars, top = append(bars, b), top+barHeight
		}
		top += projectGap
	}
	var svg bytes.Buffer
	err := template.Must(template.New("").Parse(chartTemplate)).Execute(&svg, map[string]any{"Bars": bars, "Height": top, "Left": barsLeft})
	if err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o644)
}
