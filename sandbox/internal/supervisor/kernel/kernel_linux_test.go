package kernel

import (
	"os"
	"testing"
	"testing/fstest"
	"time"
)

func TestBothCgroupVersionsAreRead(t *testing.T) {
	version2 := func(folder string) map[string]string {
		return map[string]string{
			folder + "memory.max": "1000\n", folder + "memory.events": "max 9\noom 2\noom_kill 1\noom_group_kill 7\n",
			folder + "pids.max": "50\n", folder + "pids.events": "max 3\n",
		}
	}
	limited := Events{OOMKills: 1, MemoryFull: 2, PidsFull: 3}
	for name, c := range map[string]struct {
		membership string
		files      map[string]string
		memory     int64
		pids       int
		events     Events
	}{
		"2 in its own namespace":    {"0::/\n", version2(""), 1000, 50, limited},
		"2 in the host's namespace": {"0::/docker/abc\n", version2("docker/abc/"), 1000, 50, limited},
		"1": {"8:pids:/docker/abc\n4:memory:/docker/abc\n0::/docker/abc\n", map[string]string{
			"memory/memory.limit_in_bytes": "1000\n", "memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n",
			"memory/memory.failcnt": "0\n", "memory/memory.memsw.failcnt": "2\n", "pids/pids.max": "50\n", "pids/pids.events": "max 3\n",
		}, 1000, 50, limited},
		"2 without limits": {"0::/\n", map[string]string{"memory.max": "max\n", "pids.max": "max\n"}, 0, 0, Events{}},
		"1 without limits": {"4:memory:/\n", map[string]string{"memory/memory.limit_in_bytes": "9223372036854771712\n"}, 0, 0, Events{}},
		"none":             {},
	} {
		mount, files := t.TempDir(), fstest.MapFS{}
		for path, content := range c.files {
			files[path] = &fstest.MapFile{Data: []byte(content)}
		}
		if err := os.CopyFS(mount, files); err != nil {
			t.Fatal(err)
		}
		if got := openCgroup(mount, c.membership); got.Memory != c.memory || got.Pids != c.pids || got.Events() != c.events {
			t.Errorf("%s: got %d, %d, %+v", name, got.Memory, got.Pids, got.Events())
		}
	}
}

func TestAProcessCannotHideBehindItsName(t *testing.T) {
	got, _ := parseStat(7, []byte("7 (x) Z 1 (y) R 5 7 7 0 -1 0 0 0 0 0 1 2 3 4 20 0 6 0 0 0 2 0\n"))
	want := Process{PID: 7, Parent: 5, Threads: 6, CPU: 30 * time.Millisecond, ReapedCPU: 70 * time.Millisecond, Resident: 2 * int64(os.Getpagesize())}
	if got != want {
		t.Errorf("got %+v", got)
	}
}
