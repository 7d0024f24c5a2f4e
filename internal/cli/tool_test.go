package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

type toolRig struct {
	*testing.T
	*tool
	notices chan string
}

func newToolRig(ctx context.Context, t *testing.T, options toolOptions) *toolRig {
	r := &toolRig{T: t, notices: make(chan string, 10)}
	options.Root, options.Notice = t.TempDir(), func(text string) { r.notices <- text }
	options.Dir = options.Root
	r.check(syscall.Mkfifo(filepath.Join(options.Dir, "gate"), 0o600))
	r.tool = startTool(ctx, options)
	return r
}

func (r *toolRig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// send returns what it sent.
func (r *toolRig) send(count int) string {
	var sent strings.Builder
	for number := range count {
		line := fmt.Sprintln(number)
		if err := r.Send([]byte(line)); err != nil {
			r.Error(err)
		}
		sent.WriteString(line)
	}
	return sent.String()
}

func (r *toolRig) expectFile(pattern, want string) {
	r.Helper()
	var got []byte
	names, _ := filepath.Glob(filepath.Join(r.Root, pattern))
	for _, name := range names {
		text, err := os.ReadFile(name)
		r.check(err)
		got = append(got, text...)
	}
	if string(got) != want {
		r.Errorf("%s holds %q, want %q", pattern, got, want)
	}
}

func (r *toolRig) expectNotices(words ...string) {
	r.Helper()
	for _, want := range words {
		if got := <-r.notices; !strings.Contains(got, want) {
			r.Errorf("got the notice %q, want %q", got, want)
		}
	}
}

const undelivered = ".mutbox/undelivered-*.jsonl"

func TestWhatAFailingToolDoesNotTakeIsKept(t *testing.T) {
	r := newToolRig(t.Context(), t, toolOptions{Command: `read n; [ $((n % 2)) = 0 ] || exit 7; echo $n >>got`, Timeout: time.Hour})
	r.send(5)
	r.check(r.Close())
	r.expectFile("got", "0\n2\n4\n")
	r.expectFile(undelivered, "1\n3\n")
	r.expectNotices("exit status 7", "did not take 2 of the results")
}

func TestASlowToolMakesTheSenderWaitAndGetsAllInOrder(t *testing.T) {
	r := newToolRig(t.Context(), t, toolOptions{Command: `[ -e got ] || cat gate; cat >>got`, Timeout: time.Hour})
	var sending sync.WaitGroup
	var sent string
	sending.Go(func() { sent = r.send(queueLength + 10) })
	r.expectNotices("the run waits")
	r.check(os.WriteFile(filepath.Join(r.Dir, "gate"), nil, 0o600))
	sending.Wait()
	r.check(r.Close())
	r.expectFile("got", sent)
	r.expectFile(undelivered, "")
}

func TestAHangingToolIsGivenUp(t *testing.T) {
	r := newToolRig(t.Context(), t, toolOptions{Command: `cat gate`, Timeout: 20 * time.Millisecond})
	sent := r.send(20)
	r.check(r.Close())
	r.expectFile(undelivered, sent)
	r.expectNotices("ran past --tool-timeout", "is not called again", "did not take 20")
}

func TestAnInterruptEndsTheWholePipelineAndKeepsTheQueue(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r := newToolRig(ctx, t, toolOptions{Command: `sleep 600 >gate | cat`, Timeout: time.Hour})
	sent := r.send(3)
	gate, err := os.Open(filepath.Join(r.Dir, "gate"))
	r.check(err)
	defer gate.Close()
	interrupt()
	r.check(r.Close())
	// The gate ends only once sleep has.
	_, err = io.ReadAll(gate)
	r.check(err)
	r.expectFile(undelivered, sent)
}

func TestSendFailsOnceTooMuchIsKept(t *testing.T) {
	r := newToolRig(t.Context(), t, toolOptions{Command: "exit 1", Timeout: time.Hour, MaxKept: 2})
	sent := ""
	for err := error(nil); err == nil; sent += "x\n" {
		err = r.Send([]byte("x\n"))
	}
	if err := r.Close(); err == nil || !strings.Contains(err.Error(), "have reached 2B") {
		t.Errorf("got %v", err)
	}
	r.expectFile(undelivered, sent)
}

func TestAResultThatCannotBeKeptIsAnError(t *testing.T) {
	r := newToolRig(t.Context(), t, toolOptions{Command: "touch .mutbox; exit 1", Timeout: time.Hour})
	_ = r.Send([]byte("x\n"))
	if err := r.Close(); err == nil || !strings.Contains(err.Error(), "cannot be kept") {
		t.Errorf("got %v", err)
	}
}
