//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// The steps of the loop, in the order of the table.
const (
	firstRun    = "First run"
	watchKill   = "`watch`: from a save to the kill"
	watchTurn   = "`watch`: the whole turn"
	retestNew   = "`retest` after a new test file"
	rerunEdited = "A whole run after the edit"
	diffEdited  = "`--diff` over the edit"
)

var loopSteps = []string{firstRun, watchKill, watchTurn, retestNew, rerunEdited, diffEdited}

// A loop measures the commands that follow an edit, on one project. Each starts from the first run's caches and results.
type loop struct {
	*bench
	checkout
	edit    leafEdit
	test    txtar.File
	samples map[string]samples
}

// rerun times what follows an edit: watch and retest after a new test, and a whole run and --diff after a change to one function.
func (b *bench) rerun(ctx context.Context) error {
	var all []*loop
	for _, edit := range leafEdits {
		if !listed(b.rerunProjects, edit.name) {
			continue
		}
		text, err := savedTests.ReadFile("saved/" + edit.name + ".txtar")
		if err != nil {
			return err
		}
		l := &loop{b, b.checkout(edit.project), edit, txtar.Parse(text).Files[0], map[string]samples{}}
		if err := l.measureAll(ctx); err != nil {
			return fmt.Errorf("%s: %w", edit.name, err)
		}
		all = append(all, l)
	}
	printLoops(os.Stdout, all)
	return nil
}

func (l *loop) measureAll(ctx context.Context) error {
	if err := l.prepareForEdit(ctx, l.checkout, l.edit); err != nil {
		return err
	}
	git := func(args ...string) []string {
		return slices.Concat([]string{"git", "-C", l.root, "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args)
	}
	// git refuses a plain name that the project ignores, even one that is to be left out.
	results, builds := filepath.Join(l.root, ".mutbox"), filepath.Join(l.cacheHome(), "mutbox", "builds")
	if err := runAll(ctx, []string{"rm", "-rf", builds}, git("init", "-qb", "main"), git("add", ".", ":![n]ode_modules*"), git("commit", "-qm", "main")); err != nil {
		return err
	}
	if err := l.time(ctx, firstRun, "score", "run"); err != nil {
		return err
	}
	keptResults, keptBuilds := l.root+"-results", l.root+"-builds"
	if err := runAll(ctx, slices.Concat([][]string{{"mkdir", "-p", builds}}, copying(results, keptResults), copying(builds, keptBuilds))...); err != nil {
		return err
	}
	steps := []func() error{
		func() error { return l.watch(ctx) },
		func() error { return errors.Join(l.saveTest(), l.time(ctx, retestNew, killedBy, "retest")) },
		func() error { return errors.Join(l.edit.apply(l.checkout), l.time(ctx, rerunEdited, "score", "run")) },
		func() error {
			return errors.Join(l.edit.apply(l.checkout), l.time(ctx, diffEdited, "score", "run", "--diff", "main"))
		},
	}
	for _, step := range slices.Repeat(steps, l.runs) {
		undo := [][]string{git("checkout", "-q", "."), {"rm", "-f", filepath.Join(l.root, l.test.Name)}}
		if err := runAll(ctx, slices.Concat(undo, copying(keptResults, results), copying(keptBuilds, builds))...); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// copying returns the commands that replace one folder with a copy of another.
func copying(from, to string) [][]string {
	return [][]string{{"rm", "-rf", to}, {"cp", "-a", from, to}}
}

// saveTest saves by renaming, as many editors do.
func (l *loop) saveTest() error {
	name := filepath.Join(l.root, l.test.Name)
	return errors.Join(os.WriteFile(name+"~", l.test.Data, 0o644), os.Rename(name+"~", name))
}

func (l *loop) argv(args ...string) []string {
	return slices.Concat([]string{l.mutbox}, args, []string{"--sandbox", "docker", "--workers", strconv.Itoa(l.workers)})
}

func (l *loop) note(step string, took cost) {
	log.Printf("%s: %s: %.2f s", l.name, step, took.Wall)
	l.samples[step] = append(l.samples[step], sample{cost: took})
}

// time measures a command, which must print a text.
func (l *loop) time(ctx context.Context, step, text string, args ...string) error {
	var printed bytes.Buffer
	name := "loop-" + strings.Join(args, "")
	took, err := l.measure(ctx, l.checkout, launch{log: name, stdout: &printed}, l.argv(args...)...)
	if err == nil && (took.Failed || !strings.Contains(printed.String(), text)) {
		err = fmt.Errorf("mutbox failed or did not print %q; see %s\n%s", text, l.logPath(l.checkout, name), &printed)
	}
	l.note(step, took)
	for _, line := range cachedLine.FindAllString(printed.String(), -1) {
		log.Print(line)
	}
	return err
}

var cachedLine = regexp.MustCompile(`.*the cache.*`)

const killedBy, turnEnd = "killed by", "waiting for a save"

// A stampedLine is a line of output, with the time at which it came.
type stampedLine struct {
	text string
	at   time.Time
}

// stampedLines takes output that comes in whole lines.
type stampedLines chan stampedLine

func (s stampedLines) Write(output []byte) (int, error) {
	for line := range strings.Lines(string(output)) {
		select {
		case s <- stampedLine{line, time.Now()}:
		default: // nobody reads any more
		}
	}
	return len(output), nil
}

// await returns when a line with a text came. It fails at the end of a turn that has none.
func (s stampedLines) await(text string) (time.Time, error) {
	for line := range s {
		if strings.Contains(line.text, text) {
			return line.at, nil
		} else if strings.Contains(line.text, turnEnd) {
			break
		}
	}
	return time.Time{}, fmt.Errorf("mutbox watch did not print %q", text)
}

func (l *loop) watch(ctx context.Context) error {
	watching, interrupt := context.WithCancel(ctx)
	lines, ended := make(stampedLines, 1<<12), make(chan struct{})
	go func() {
		defer close(ended)
		defer close(lines)
		_, _ = l.measure(watching, l.checkout, launch{log: "loop-watch", stdout: lines}, l.argv("watch")...) // only the interrupt ends it
	}()
	defer func() { interrupt(); <-ended }()
	if _, err := lines.await(turnEnd); err != nil {
		return err
	}
	// The user takes at least this long to write the test, and watch warms its boxes meanwhile.
	select {
	case <-time.After(l.writingTime):
	case <-ctx.Done():
		return ctx.Err()
	}
	saved := time.Now()
	if err := l.saveTest(); err != nil {
		return err
	}
	for _, step := range [][2]string{{watchKill, killedBy}, {watchTurn, turnEnd}} {
		at, err := lines.await(step[1])
		if err != nil {
			return fmt.Errorf("%w; see %s", err, l.logPath(l.checkout, "loop-watch"))
		}
		l.note(step[0], cost{Wall: at.Sub(saved).Seconds()})
	}
	return nil
}

func printLoops(out io.Writer, all []*loop) {
	headings := []string{"Wall, s"}
	for _, l := range all {
		headings = append(headings, l.name)
	}
	t := newTable(out, headings...)
	for _, step := range loopSteps {
		cells := []string{step}
		for _, l := range all {
			cell := l.samples[step].spread(wall)
			if step == rerunEdited {
				cell += fmt.Sprintf(", %.0f%% of the first", 100*l.samples[step].median(wall)/l.samples[firstRun].median(wall))
			}
			cells = append(cells, cell)
		}
		t.row(cells...)
	}
}
