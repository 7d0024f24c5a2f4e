package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/job"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// turnGrace is how long the running tests may go on after a further save. Ending them costs their boxes.
const turnGrace = 3 * time.Second

var watchCommand = &command{
	Name: "watch", Arguments: "[PATH...] [-- TEST COMMAND]", Summary: "judge again on every save",
	About: "Keeps the sandboxes warm until Ctrl-C. On each save it judges the undetected mutants, those of\n" +
		"the changed code and those of the changed tests. It shows what was killed, what is new and what is left.",
	Examples: []example{
		{"mutbox watch", "the whole project"},
		{"mutbox watch src/shop/price.py", "while you write the tests of one file"},
	},
	groups:   sandboxGroups(config.Scope, config.Verdicts, config.Caching, config.Run),
	everyday: []string{"ignore", "operators", "function", "diff", "pytest-args", "workers", "sandbox", "image"},
	most:     anyNumber, takesCommand: true,
	run: configured(watchProject),
}

// A watching is one call of mutbox watch.
type watching struct {
	*call
	cfg     *config.Config
	session *job.Session
	saves   *job.Saves
	// mustReload says that the configuration may have changed since it was last read without an error.
	mustReload bool
}

func watchProject(ctx context.Context, c *call, cfg *config.Config) (err error) {
	defer outlivePipes()()
	w := watching{call: c, cfg: cfg}
	if w.session, err = job.Open(cfg); err != nil {
		return err
	}
	defer func() {
		if err := w.session.Close(); err != nil {
			c.notice("a sandbox could not be removed: " + err.Error())
		}
	}()
	watched, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	if w.saves, err = job.WatchSaves(watched, cfg, redirectedStreams()); err != nil {
		return err
	}
	return c.withCache(ctx, cfg, func() error { return w.loop(ctx) })
}

func (w *watching) loop(ctx context.Context) error {
	for {
		changed, missed := w.saves.Take()
		if len(changed) > 0 {
			w.terminal().Saved(time.Now().Format(time.TimeOnly), project.SomeOf(changed))
		}
		if err := flush(w.stdout); err != nil {
			return err
		}
		err := cmp.Or(missed, w.reload(ctx, changed))
		if err == nil {
			err = w.untilNextSave(ctx, w.turn)
		}
		switch {
		case ctx.Err() != nil:
			return errEndedAsAsked
		case errors.Is(err, job.ErrOvertaken):
			continue
		case err != nil:
			w.reportError(err)
		}
		w.terminal().Waiting()
		if err := flush(w.stdout); err != nil {
			return err
		}
		if err == nil {
			_ = w.untilNextSave(ctx, func(ctx context.Context, stop <-chan struct{}) error { w.session.Warm(ctx, stop); return nil })
		}
		select {
		case <-ctx.Done():
			return errEndedAsAsked
		case <-w.saves.Arrived:
		}
	}
}

// reload reads the configuration again, unless only code has changed.
func (w *watching) reload(ctx context.Context, changed []string) error {
	mayConfigure := func(name string) bool {
		_, isSource := mutators.LanguageOf(name)
		return !isSource || strings.Contains(name, "conf")
	}
	if w.mustReload = w.mustReload || slices.ContainsFunc(changed, mayConfigure); !w.mustReload {
		return nil
	}
	cfg, err := w.loadForSandbox(ctx, config.Input{Paths: w.arguments, Command: w.trailing, StartsSandbox: true})
	if err == nil {
		cfg.Cache, w.cfg, w.mustReload = w.cfg.Cache, cfg, false
	}
	return err
}

// untilNextSave runs work, and closes its channel when a file is saved. If the work goes on too long after that, its context ends.
func (w *watching) untilNextSave(ctx context.Context, work func(context.Context, <-chan struct{}) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	stop, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-ctx.Done():
			return
		case <-w.saves.Arrived:
			w.saves.Signal()
			close(stop)
		}
		select {
		case <-ctx.Done():
		case <-time.After(turnGrace):
			cancel(job.ErrOvertaken)
		}
	}()
	err := work(ctx, stop)
	cancel(nil)
	<-done
	select {
	case <-stop:
		// Whatever went wrong, it concerns files that are no longer there.
		if err != nil {
			return job.ErrOvertaken
		}
	default:
	}
	return err
}

// turn judges one state of the project. It prints each kill as it comes, and the rest at the end.
func (w *watching) turn(ctx context.Context, stop <-chan struct{}) error {
	ui, told := w.startUI(ctx), map[string]bool{}
	ui.Result = printingKills(ui, told)
	var answer *reports.Recheck
	err := w.session.Update(ctx, w.cfg, ui)
	if err == nil {
		answer, err = w.session.Judge(ctx, stop)
	}
	if w.stopUI(); answer != nil && err == nil {
		w.marking(w.terminal(), answer.After).Turn(answer, told)
	}
	return err
}
