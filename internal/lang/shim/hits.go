// Package shim is the host's side of the protocol that the Python and Ruby shims speak. request.go says what a test
// process is asked, report.go what it answers, and outcome.go what that means.
package shim

import "mutbox/internal/model"

// A Hit is a line that ran: the file's index above lineBits, and the line in them.
type Hit = model.Probe

const lineBits = 24

// Hits that are no lines.
const (
	runPastTheHook     = 0
	readAsText         = 1<<lineBits - 1
	switchLost     Hit = -1
)

// A shim may set one of these bits in a hit, to tell of something else at its line, such as a call.
const (
	FirstMark  = 1 << (lineBits - 1)
	SecondMark = 1 << (lineBits - 2)
)

// HitAt returns the hit of a line.
func HitAt(file, line int) Hit { return Hit(file)<<lineBits | Hit(line) }

// Lines returns the hits of a range of lines.
func Lines(file, first, last int) model.Span {
	return model.Span{First: HitAt(file, first), Last: HitAt(file, last)}
}

// lineOf returns the hit of the line at which any hit is.
func lineOf(hit Hit) Hit { return hit &^ (FirstMark | SecondMark) }

func sameFile(a, b Hit) bool { return a>>lineBits == b>>lineBits }
