package backends

import (
	"errors"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// The files named contract_*_test.go hold what every back end in the list must do.

func TestInfoAgreesWithTheList(t *testing.T) {
	seen := map[string]bool{}
	onEachTarget(t, 0, func(t *testing.T, on target) {
		backend := on.backend(t)
		info := backend.Info()
		if info.Traits != on.traits || info.ID == "" || seen[info.ID] || info.Title == "" || info.CPUs < 1 {
			t.Errorf("got %+v", info)
		}
		seen[info.ID] = true
		if _, builds := backend.(sandbox.ImageBuilder); builds != info.Has(sandbox.BuildsImages) {
			t.Errorf("it is an ImageBuilder: %v, but its traits are %b", builds, info.Traits)
		}
	})
}

func TestWhatTheTraitsRuleOutIsRefused(t *testing.T) {
	onEachTarget(t, 0, func(t *testing.T, on target) {
		backend := on.backend(t)
		cfg, _ := rigConfig(t)
		for flag, c := range map[string]struct {
			needs  sandbox.Traits
			change func(*sandbox.Config)
		}{
			"--untrusted": {sandbox.Isolated, func(c *sandbox.Config) { c.Strict = true }},
			"--image":     {sandbox.RunsImages, func(c *sandbox.Config) { c.Environment.Image = "python" }},
			"--runtime":   {sandbox.RunsImages, func(c *sandbox.Config) { c.Runtime = "runsc" }},
			"--network":   {sandbox.RunsImages, func(c *sandbox.Config) { c.Network = "db" }},
		} {
			if changed := cfg; !on.traits.Has(c.needs) {
				c.change(&changed)
				_, err := sandbox.Prepare(t.Context(), backend, changed)
				testkit.WantWords(t, err, true, flag, "needs Docker")
			}
		}
	})
}

func TestClosingTheSandboxEndsItsBusyBoxesAndStartsNoMore(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		job := shellJob("echo started; sleep 100")
		job.Stdout = cancelOnWrite{func() { _ = r.from.Close() }, make(chan string, 1)}
		if _, err := r.Run(t.Context(), job); !errors.Is(err, sandbox.ErrLost) {
			t.Errorf("the busy box gave %v", err)
		}
		_, err := r.from.Start(t.Context())
		testkit.WantWords(t, err, false, "the sandbox is closed")
	})
}

func TestTheEnvironmentsSetupRunsInEachBoxAndMayFail(t *testing.T) {
	onEachTarget(t, 0, func(t *testing.T, on target) {
		failures := 0
		r := on.rig(t, func(cfg *sandbox.Config) {
			cfg.Environment.Setup, cfg.SetupFailed = []string{"sh", "-c", "exit 3"}, func(result sandbox.Result) { failures += result.ExitCode }
		})
		if r.prints(shellJob("cat a.txt"), "a.txt"); failures != 3 {
			t.Errorf("the failures add up to %d", failures)
		}
	})
}
