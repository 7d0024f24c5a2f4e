package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/reports"
)

const (
	// toolGrace is how long a tool may work on its queue after a signal or --max-time.
	toolGrace = 5 * time.Second
	// maxUndelivered keeps an endless run with a broken tool from filling the disk.
	maxUndelivered = 64 << 20
)

// A stream sends each result to standard output (--jsonl) and to the tool (--tool), if the user asked for those.
type stream struct {
	stdout io.Writer
	jsonl  bool
	tool   *tool
}

// withStream runs work with a progress display and a stream for its results. It returns once the tool has had them all.
func (c *call) withStream(ctx context.Context, cfg *config.Config, work func(job.UI, *stream) error) error {
	// A closed pipe must not end the run, which may have taken hours.
	defer outlivePipes()()
	ui := c.startUI(ctx)
	defer c.stopUI()
	s := &stream{stdout: aboveBar(ui, os.Stdout), jsonl: cfg.Stream.JSONL}
	if cfg.Stream.Tool == "" {
		return work(ui, s)
	}
	options := toolOptions{
		Command: cfg.Stream.Tool, Dir: cfg.Dir, Root: cfg.Root, Timeout: cfg.Stream.ToolTimeout, Grace: toolGrace,
		Stdout: s.stdout, Stderr: aboveBar(ui, os.Stderr), Notice: c.notice,
	}
	if cfg.StdoutIsTaken() {
		options.Stdout = options.Stderr
	}
	if cfg.Rounds.Forever {
		options.MaxKept = maxUndelivered
	}
	if cfg.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, cfg.MaxTime)
		defer cancel()
	}
	s.tool = startTool(ctx, options)
	stopped := work(ui, s)
	ui.Progress.Stage("waiting for the tool")
	unkept := s.tool.Close()
	if stopped != nil && unkept != nil && !errors.Is(stopped, unkept) {
		c.notice(unkept.Error())
	}
	return cmp.Or(stopped, unkept)
}

// aboveBar returns a writer whose lines appear above the progress bar. A pipe is returned as it is,
// because a slow reader would hold the bar's lock, and so hold up the notices.
func aboveBar(ui job.UI, file *os.File) io.Writer {
	if isInteractive(file) {
		return ui.Progress.Above(file)
	}
	return file
}

func (s *stream) wanted() bool { return s.jsonl || s.tool != nil }

func (s *stream) send(record any) error {
	if !s.wanted() {
		return nil
	}
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	line := append(reports.InertJSON(encoded), '\n')
	if s.jsonl {
		err = s.print(line)
	}
	if s.tool != nil {
		err = cmp.Or(err, s.tool.Send(line))
	}
	return err
}

func (s *stream) print(lines []byte) error {
	if _, err := s.stdout.Write(lines); err != nil {
		return fault.Fail("standard output: %w", fault.Cause(err))
	}
	return nil
}

// summaryTerminal returns standard output, or standard error if a report or --jsonl has taken that.
func (c *call) summaryTerminal(cfg *config.Config) reports.Terminal {
	if cfg.StdoutIsTaken() {
		return terminalOf(os.Stderr, os.Stderr)
	}
	return c.terminal()
}
