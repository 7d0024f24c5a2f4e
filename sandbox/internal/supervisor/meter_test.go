package main

import (
	"testing"

	"mutbox/sandbox/internal/wire"
)

func TestWaitingForACPUSpendsNoBudget(t *testing.T) {
	start, budget := reading{cpu: 100, wall: 100, queued: 100}, wire.Budget{CPU: 10, Wall: 20}
	for now, want := range map[reading]wire.Ending{
		{cpu: 110, wall: 120, queued: 100}: "",
		{cpu: 111, wall: 120, queued: 100}: wire.OutOfCPU,
		{cpu: 100, wall: 121, queued: 100}: wire.OutOfTime,
		{cpu: 100, wall: 300, queued: 290}: "",
		{cpu: 100, wall: 900, queued: 900}: wire.OutOfTime,
	} {
		if got := now.exceeds(start, budget, 1); got != want {
			t.Errorf("%+v: got %q, want %q", now, got, want)
		}
		if got := now.exceeds(start, wire.Budget{}, 1); got != "" {
			t.Errorf("%+v with no budget: got %q", now, got)
		}
	}
}
