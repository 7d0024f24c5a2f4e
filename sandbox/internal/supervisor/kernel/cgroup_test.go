package kernel

import (
	"maps"
	"os"
	"testing"
	"testing/fstest"
)

// version2 has a cgroup's files as the kernel's manual gives them, after one job has met each limit.
func version2(folder string, changed map[string]string) map[string]string {
	files := map[string]string{
		"memory.max": "1000\n", "memory.swap.max": "0\n", "pids.max": "50\n", "pids.events": "max 3\n",
		"memory.events": "low 0\nhigh 0\nmax 9\noom 2\noom_kill 1\noom_group_kill 7\n",
	}
	maps.Copy(files, changed)
	placed := map[string]string{}
	for name, content := range files {
		if content != "" {
			placed[folder+name] = content
		}
	}
	return placed
}

func TestBothCgroupVersionsAreRead(t *testing.T) {
	type found struct {
		memory     int64
		pids       int
		limitsSwap bool
		events     Events
	}
	const scope, unlimited = "system.slice/docker-abc.scope/", "9223372036854771712\n"
	met := Events{OOMKills: 1, MemoryFull: 2, PidsFull: 3}
	for name, c := range map[string]struct {
		membership string
		files      map[string]string
		want       found
	}{
		"2 in its own namespace":     {"0::/\n", version2("", nil), found{1000, 50, true, met}},
		"2 in the host's namespace":  {"0::/" + scope + "\n", version2(scope, nil), found{1000, 50, true, met}},
		"2 with unlimited swap":      {"0::/\n", version2("", map[string]string{"memory.swap.max": "max\n"}), found{1000, 50, false, met}},
		"2 that does not count swap": {"0::/\n", version2("", map[string]string{"memory.swap.max": ""}), found{1000, 50, false, met}},
		"2 that has no pids controller": {
			"0::/\n", version2("", map[string]string{"pids.max": "", "pids.events": ""}), found{1000, 0, true, Events{OOMKills: 1, MemoryFull: 2}},
		},
		// The limit was only touched, which makes the kernel drop its caches. The kill was for the machine's sake.
		"2 on a machine out of memory": {
			"0::/\n", version2("", map[string]string{"memory.events": "low 0\nhigh 0\nmax 9\noom 0\noom_kill 1\n"}), found{1000, 50, true, Events{OOMKills: 1, PidsFull: 3}},
		},
		"2 without limits": {"0::/\n", map[string]string{"memory.max": "max\n", "memory.swap.max": "max\n", "pids.max": "max\n"}, found{}},
		"1": {"8:pids:/docker/abc\n4:memory:/docker/abc\n0::/docker/abc\n", map[string]string{
			"memory/memory.limit_in_bytes": "1000\n", "memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n",
			"memory/memory.memsw.limit_in_bytes": "1000\n", "memory/memory.failcnt": "0\n", "memory/memory.memsw.failcnt": "2\n",
			"pids/pids.max": "50\n", "pids/pids.events": "max 3\n",
		}, found{1000, 50, true, met}},
		"1 without limits": {"4:memory:/\n", map[string]string{"memory/memory.limit_in_bytes": unlimited, "memory/memory.memsw.limit_in_bytes": unlimited}, found{}},
		"none":             {},
	} {
		mount, files := t.TempDir(), fstest.MapFS{}
		for path, content := range c.files {
			files[path] = &fstest.MapFile{Data: []byte(content)}
		}
		if err := os.CopyFS(mount, files); err != nil {
			t.Fatal(err)
		}
		cgroup := openCgroup(mount, c.membership)
		if got := (found{cgroup.Memory, cgroup.Pids, cgroup.LimitsSwap, cgroup.Events()}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
