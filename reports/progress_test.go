package reports

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// killAtPace gives one verdict a second, between ticks, on synctest's clock.
func killAtPace(p *Progress, count int) {
	time.Sleep(redrawEvery / 2)
	for range count {
		time.Sleep(time.Second)
		p.Update(Pending, Killed)
	}
	time.Sleep(redrawEvery)
}

func TestProgressWithoutATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, false, true)
		p.Start(1100)
		for range 1000 { // resumed verdicts must not count towards the pace
			p.Update(Pending, Survived)
		}
		killAtPace(p, 15)
		p.Update(Survived, Timeout)
		p.Stage("verifying")
		time.Sleep(5 * time.Second)
		p.Stop()
		expectText(t, out.String(), "1009/1100 · 100 s left · 9 killed · 1000 survived\n"+
			"verifying · 1015/1100 · 113 s left · 15 killed · 1 timed out · 999 survived\n")
	})
}

func TestProgressSaysHowFarARunOfTheTestsIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, false, false)
		_, ended := p.Activity("tests")
		update, _ := p.Activity("tests with tracing")
		update(212, 590)
		time.Sleep(logEvery + time.Second)
		ended()
		time.Sleep(logEvery)
		p.Stop()
		expectText(t, out.String(), "tests: 10 s · tests with tracing: 212 of 590, 10 s\ntests with tracing: 212 of 590, 20 s\n")
	})
}

func TestProgressEstimatesNothingDuringAnActivity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, false, false)
		p.Start(1000)
		update, _ := p.Activity("groups of survivors")
		update(3, 80)
		killAtPace(p, 11)
		p.Stop()
		expectText(t, out.String(), "groups of survivors: 3 of 80, 10 s · 9/1000 · 9 killed\n")
	})
}

func TestProgressBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, true, false)
		p.Start(10)
		killAtPace(p, 5)
		p.Line("a notice")
		for _, status := range []Status{Survived, NoCoverage, Timeout, CompileError} {
			p.Update(Pending, status)
		}
		time.Sleep(redrawEvery)
		p.Stop()
		p.Stop()
		time.Sleep(time.Second)
		frames := strings.Split(out.String(), eraseLine)
		expectText(t, strings.Join(frames[len(frames)-4:], "|"), "█████░░░░░ 5/10 · 5 s left · 5 killed|a notice\n|"+
			"█████████░ 9/10 · 1 s left · 5 killed · 1 timed out · 1 survived|")
	})
}
