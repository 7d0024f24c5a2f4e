package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"mutbox/internal/fault"
	"mutbox/internal/job"
	"mutbox/internal/secrets"
	"mutbox/reports"
)

// ANSI codes for the styles of messages.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "32"
	yellow = "33"
)

// messages prints everything that goes to standard error.
type messages struct {
	color bool
	level slog.Level
	// progress is set while a job runs, so that messages appear above its bar.
	progress *reports.Progress
	said     sync.Map
	// secrets is set once a job has found them. Errors and log lines may quote the tests.
	secrets atomic.Pointer[secrets.Masker]
}

func isInteractive(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColor(file *os.File) bool { return isInteractive(file) && os.Getenv("NO_COLOR") == "" }

func paint(color bool, code, text string) string {
	if !color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// terminalOf returns a Terminal that writes to out, with the size and the colour support of file.
func terminalOf(file *os.File, out io.Writer) reports.Terminal {
	terminal := reports.Terminal{Out: out, Color: hasColor(file)}
	if width, height, err := term.GetSize(int(file.Fd())); err == nil {
		terminal.Width, terminal.Height = width, height
	}
	return terminal
}

func (c *call) terminal() reports.Terminal { return terminalOf(os.Stdout, c.stdout) }

// indented makes text printable, and indents its later lines so that none passes for a message of ours.
func indented(text string) string {
	return strings.ReplaceAll(reports.Printable(strings.TrimRight(text, "\r\n")), "\n", "\n    ")
}

func (m *messages) print(label, code, text string) {
	var out io.Writer = os.Stderr
	if m.progress != nil {
		out = m.progress.Above(os.Stderr)
	}
	fmt.Fprintln(out, "mutbox:", paint(m.color, code, label), indented(m.secrets.Load().Mask(text)))
}

func (m *messages) reportError(err error) {
	for _, one := range fault.Each(err) {
		m.print("error:", red, one.Error())
		if hint := fault.HintOf(one); hint != "" {
			m.print("hint:", bold, hint)
		}
	}
}

// notice prints each text only once, however many workers report it.
func (m *messages) notice(text string) {
	if _, said := m.said.LoadOrStore(text, true); !said && m.level <= slog.LevelWarn {
		m.print("notice:", yellow, text)
	}
}

func (m *messages) notices(texts []string) {
	for _, text := range texts {
		m.notice(text)
	}
}

// done tells the user that a file was written or changed.
func (m *messages) done(format string, args ...any) {
	if m.level <= slog.LevelInfo {
		fmt.Fprintln(os.Stderr, "mutbox:", indented(fmt.Sprintf(format, args...)))
	}
}

// Write prints one record of the logger.
func (m *messages) Write(record []byte) (int, error) {
	m.print("log:", faint, string(record))
	return len(record), nil
}

// startUI starts the progress display of a job. The caller must call stopUI once the job has returned.
func (c *call) startUI(ctx context.Context) job.UI {
	c.progress = reports.NewProgress(os.Stderr, isInteractive(os.Stderr), c.color)
	if c.level > slog.LevelInfo {
		c.progress = reports.NewProgress(io.Discard, false, false)
	}
	return job.UI{
		Progress: c.progress, Notice: c.notice, Confirm: func(question string) bool { return c.confirm(ctx, question) },
		Log:     slog.New(slog.NewTextHandler(c.messages, &slog.HandlerOptions{Level: c.level})),
		Version: c.version, Redirected: redirectedStreams(), Hide: c.secrets.Store,
	}
}

func (m *messages) stopUI() {
	m.progress.Stop()
	m.progress = nil
}

// redirectedStreams returns the files to which standard output and standard error are redirected.
func redirectedStreams() (files []os.FileInfo) {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}

// printJSON prints an array with one item to a line, so that a long one is never encoded whole in memory.
func printJSON[T any](w io.Writer, items []T) error {
	separator := "\n"
	fmt.Fprint(w, "[")
	for _, item := range items {
		encoded, err := json.Marshal(item)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s%s", separator, reports.InertJSON(encoded))
		separator = ",\n"
	}
	if len(items) > 0 {
		fmt.Fprintln(w)
	}
	_, err := fmt.Fprintln(w, "]")
	return err
}
