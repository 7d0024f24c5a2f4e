package backends

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"mutbox/sandbox"
)

func TestColdJobsEndAsTheirProgramDoes(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		if got := r.ends(shellJob("echo out; echo err >&2; exit 7"), sandbox.Exited); got.ExitCode != 7 || string(got.Output) != "out\nerr\n" {
			t.Errorf("got %d, %q", got.ExitCode, got.Output)
		}
		if got := r.ends(shellJob("kill -TERM $$"), sandbox.Signalled); got.ExitCode != 15 {
			t.Errorf("signal is %d", got.ExitCode)
		}
		for script, want := range map[string]string{"echo quiet": "", "echo loud; exit 1": "loud\n"} {
			if got := r.ends(sandbox.Job{Program: shellJob(script).Program}, sandbox.Exited); string(got.Output) != want {
				t.Errorf("%s: output is %q", script, got.Output)
			}
		}
		r.says(r.ends(sandbox.Job{Program: sandbox.Program{Argv: []string{"no-such-tool"}}}, sandbox.NotStarted), "no-such-tool: command not found")
		r.says(r.ends(sandbox.Job{Program: sandbox.Program{Argv: []string{"./a.txt"}}}, sandbox.NotStarted), "permission denied")
		r.says(r.ends(sandbox.Job{Program: sandbox.Program{Argv: []string{"sh"}, Env: []string{"PATH=/nowhere"}}}, sandbox.NotStarted), "not found")
		r.says(r.ends(sandbox.Job{Program: sandbox.Program{Argv: []string{"sh"}, Dir: "gone"}}, sandbox.NotStarted), "gone: no such folder")
	})
}

func TestColdJobsStartClean(t *testing.T) {
	t.Setenv("HOST_SECRET", "leaked")
	inEachRig(t, func(_ *testing.T, r rig) {
		job := shellJob(`umask; pwd; echo "$LANG $RAW ${HOST_SECRET-unset}"; test -w "$HOME" -a -w "$TMPDIR"`)
		job.Program.Env, job.Program.Dir = []string{"RAW=first", "RAW=caf\xe9"}, "pkg"
		r.prints(job, "0022\n"+r.Paths().Root+"/pkg\nC.UTF-8 caf\xe9 unset")
		r.prints(r.cold(`print([fd for fd in range(256) if os.path.exists(f"/dev/fd/{fd}")], os.getsid(0) == os.getpid())`), "[0, 1, 2, 4] True")
		r.prints(r.cold(`print([os.get_blocking(fd) for fd in range(3)], os.fstat(4).st_size >> 20)`), "[True, True, True] 256")
		for _, signal := range []string{"HUP", "INT", "PIPE", "USR1"} {
			r.ends(shellJob("kill -"+signal+" $$"), sandbox.Signalled)
		}
	})
}

func TestInputAndStreams(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		large := strings.Repeat("0123456789", 100_000)
		job := r.cold("print(len(sys.stdin.read()))")
		r.prints(job, "0")
		job.Input = []byte(large)
		r.prints(job, "1000000")

		var stdout, stderr bytes.Buffer
		job = shellJob("cat; echo done >&2")
		job.Stdin, job.Stdout, job.Stderr = strings.NewReader(large), &stdout, &stderr
		r.prints(job, "")
		if stdout.String() != large || stderr.String() != "done\n" {
			t.Errorf("streamed %d bytes and %q", stdout.Len(), stderr.String())
		}

		silent, writer := io.Pipe()
		defer func() { _ = writer.Close() }()
		for _, unread := range []io.Reader{strings.NewReader(large), silent} {
			job = shellJob("echo ignored")
			job.Stdin = unread
			r.prints(job, "ignored")
			r.prints(shellJob("cat"), "")
		}
	})
}

func TestLongOutputKeepsHeadAndTail(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		got := string(r.ends(r.cold(`print("first" + "x" * 5_000_000 + "last")`), sandbox.Exited).Output)
		if !strings.HasPrefix(got, "first") || !strings.HasSuffix(got, "last\n") || !strings.Contains(got, "bytes left out") || len(got) > 300_000 {
			t.Errorf("kept %d bytes: %.20q", len(got), got)
		}
	})
}

func TestBudgetsCoverTheWholeTree(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		for _, script := range []string{
			"trap '' TERM XCPU; while :; do :; done",
			"(while :; do :; done) & wait",
			"( (while :; do :; done) & ); sleep 100",
			"while :; do sh -c 'i=0; while [ $i -lt 2000 ]; do i=$((i+1)); done'; done",
		} {
			job := shellJob(script)
			job.Budget.CPU = 100 * time.Millisecond
			if got := r.ends(job, sandbox.OutOfCPU); got.CPU < job.Budget.CPU {
				t.Errorf("%s: stopped at %v", script, got.CPU)
			}
		}
		job := shellJob("sleep 100")
		job.Budget.Wall = 100 * time.Millisecond
		r.ends(job, sandbox.OutOfTime)
	})
}

func TestStraysDoNotReachTheNextJob(t *testing.T) {
	inEachRig(t, func(_ *testing.T, r rig) {
		const leave = "import time\npid = os.fork()\nif pid == 0:\n os.setsid(); time.sleep(100)\nprint(pid)"
		const look = "try: os.kill(%s, 0)\nexcept ProcessLookupError: print('gone')"
		for _, job := range []func(string) sandbox.Job{r.cold, func(code string) sandbox.Job { return r.warm("", code) }} {
			pid := bytes.TrimSpace(r.ends(job(leave), sandbox.Exited).Output)
			r.prints(job(fmt.Sprintf(look, pid)), "gone")
		}
	})
}

func TestLaidFilesLastOneJob(t *testing.T) {
	inEachRig(t, func(_ *testing.T, r rig) {
		job := shellJob("cat a.txt new/d.txt")
		job.Files = map[string][]byte{"a.txt": []byte("A"), "new/d.txt": []byte("D")}
		r.prints(job, "AD")
		r.prints(shellJob("cat a.txt; echo; ls"), "a.txt\na.txt\npkg")
	})
}

func TestOnlyTheCacheSurvives(t *testing.T) {
	inEachRig(t, func(_ *testing.T, r rig) {
		folders := fmt.Sprintf(`mkdir -p __pycache__; for d in . __pycache__ "$HOME" "$TMPDIR" '%s' '%s'; do `, r.Paths().Tools, r.Paths().Cache)
		r.prints(shellJob(folders+`touch "$d/left"; done; rm -r pkg`), "")
		r.prints(shellJob(folders+`test -e "$d/left"; printf $?; done; cat pkg/deep/c.txt`), "111110c.txt")
	})
}

func TestMalformedJobsAreRefusedAndTheBoxLives(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		sh := shellJob("").Program
		for want, job := range map[string]sandbox.Job{
			"no command":    {},
			`folder "../x"`: {Program: sandbox.Program{Argv: sh.Argv, Dir: "../x"}},
			`file "/x"`:     {Program: sh, Files: map[string][]byte{"/x": nil}},
			"one line":      {Program: sh, Request: []byte("a\nb")},
		} {
			if _, err := r.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		r.prints(shellJob("echo alive"), "alive")
	})
}

// cancelOnWrite cancels once the job shows that it runs, and keeps what it wrote.
type cancelOnWrite struct {
	cancel  func()
	written chan string
}

func (w cancelOnWrite) Write(p []byte) (int, error) {
	w.written <- string(p)
	w.cancel()
	return len(p), nil
}

func TestCancellingEndsTheBox(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		ctx, cancel := context.WithCancel(t.Context())
		job := shellJob("echo running; sleep 100")
		job.Stdout = cancelOnWrite{cancel, make(chan string, 1)}
		if _, err := r.Run(ctx, job); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		if _, err := r.Run(t.Context(), shellJob("")); !errors.Is(err, sandbox.ErrLost) {
			t.Errorf("then got %v", err)
		}
	})
}
