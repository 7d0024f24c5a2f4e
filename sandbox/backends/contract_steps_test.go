package backends

import (
	"strings"
	"testing"
	"time"

	"mutbox/sandbox"
)

func shell(script string) *sandbox.Program {
	return &sandbox.Program{Argv: []string{"sh", "-c", script}}
}

func TestWhatIsPreparedStaysAndWhatIsBuiltDoesNot(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		job := shellJob(`cat $HOME/cache built; echo spoilt >> $HOME/cache`)
		job.Prepare, job.Build = shell(`cat a.txt >> $HOME/cache`), shell(`cat a.txt >> built`)
		job.Files = map[string][]byte{"a.txt": []byte(" mutant")}
		for range 2 {
			r.prints(job, "a.txt mutant")
		}
	})
}

func TestAJobEndsAtTheStepThatFails(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		job := shellJob("echo tested")
		job.Prepare, job.Build = shell("echo unprepared; exit 3"), shell("echo unbuilt; exit 4")
		if got := r.ends(job, sandbox.Exited); !got.Preparing || got.Building || got.ExitCode != 3 || string(got.Output) != "unprepared\n" {
			t.Errorf("after a failed preparation: %+v", got)
		}
		job.Prepare = shell("true")
		if got := r.ends(job, sandbox.Exited); got.Preparing || !got.Building || got.ExitCode != 4 || string(got.Output) != "unbuilt\n" {
			t.Errorf("after a failed build: %+v", got)
		}
	})
}

func TestCombinedStreamsKeepTheirOrder(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		var combined strings.Builder
		job := shellJob("for n in 1 2 3; do echo $n; echo $n >&2; done")
		job.Combined = &combined
		r.ends(job, sandbox.Exited)
		if combined.String() != "1\n1\n2\n2\n3\n3\n" {
			t.Errorf("got %q", &combined)
		}
	})
}

func TestExactTimesAreNeitherStaleNorAhead(t *testing.T) {
	onEachTarget(t, 0, func(t *testing.T, on target) {
		r := on.rig(t, func(cfg *sandbox.Config) { cfg.ExactTimes = true })
		job := r.cold(`import time
stamp = "` + r.Paths().Cache + `/stamp"
before = os.stat(stamp).st_mtime_ns if os.path.exists(stamp) else 0
print(before < os.stat("a.txt").st_mtime_ns <= time.time_ns())
open(stamp, "w").close()`)
		for _, files := range []map[string][]byte{{"a.txt": []byte("one")}, {"a.txt": []byte("two")}, nil} {
			job.Files = files
			r.prints(job, "True")
		}
	})
}

func TestAServerThatWorksInPlaceIsHeldToTheJobsBudget(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		job := shellJob(`echo ready >&3; while read -r code <&3; do word=status; eval "$code"; echo "$word 0" >&3; done`)
		job.InPlace, job.Startup, job.Budget.CPU = true, rigPatience, 200*time.Millisecond
		for _, step := range []struct {
			code   string
			ending sandbox.Ending
			server int
		}{{"rm a.txt", sandbox.Exited, 1}, {"test -f a.txt || exit", sandbox.Exited, 1}, {"while :; do :; done", sandbox.OutOfCPU, 1}, {"word=last", sandbox.Exited, 2}, {"exit", sandbox.ServerFailed, 3}} {
			job.Request = []byte(step.code)
			if got := r.ends(job, step.ending); got.Server != step.server {
				t.Errorf("%q ran in server %d", step.code, got.Server)
			}
		}
	})
}
