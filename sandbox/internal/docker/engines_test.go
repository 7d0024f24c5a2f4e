package docker

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// answeringEngine connects to a server on this machine that gives the answers in a file of testdata/engines.
func answeringEngine(t *testing.T, name string) *engine {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "engines", name+".json"))
	testkit.Must(t, err)
	hostname, _ := os.Hostname()
	var answers map[string]json.RawMessage
	testkit.Must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "HOSTNAME", hostname)), &answers))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Api-Version", "1.41")
		_, _ = w.Write(answers[path.Base(r.URL.Path)])
	}))
	socket := deadSocket(t) + "2"
	testkit.Must(t, server.Listener.Close())
	server.Listener, err = net.Listen("unix", socket)
	testkit.Must(t, err)
	server.Start()
	t.Cleanup(server.Close)
	found, err := connect(t.Context(), only(map[string]string{"DOCKER_HOST": "unix://" + socket}))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, found.Close()) })
	return found.(*engine)
}

func TestWhatEachEngineIsTakenFor(t *testing.T) {
	for name, want := range map[string]struct {
		unenforced, security string
		seesHostFiles        bool
	}{
		"docker-cgroup2":          {"", "no-new-privileges", true},
		"docker-without-swap":     {"swap", "no-new-privileges", true},
		"docker-rootless-cgroup1": {"memory pids swap", "no-new-privileges", true},
		"docker-snap":             {"", "", false},
		"podman-cgroup2":          {"", "no-new-privileges", true},
		"podman-without-swap":     {"swap", "no-new-privileges", true},
	} {
		e := answeringEngine(t, name)
		if strings.Join(e.info.Unenforced, " ") != want.unenforced || strings.Join(e.securityOptions(), " ") != want.security ||
			e.info.SeesHostFiles != (want.seesHostFiles && runtime.GOOS == "linux") {
			t.Errorf("%s: got %+v with %q, want %+v", name, e.info, e.securityOptions(), want)
		}
	}
}

type foundCgroup struct {
	limits sandbox.Limits
	swap   bool
}

func (c foundCgroup) Enforced() sandbox.Limits { return c.limits }
func (c foundCgroup) LimitsSwap() bool         { return c.swap }

func TestWhichLimitsAContainerHasLost(t *testing.T) {
	both := sandbox.Limits{Memory: 1, Pids: 1}
	for _, c := range []struct {
		runtime, warning string
		found            foundCgroup
		want             string
	}{
		{"", "IPv4 forwarding is disabled.", foundCgroup{both, true}, ""},
		{"", "", foundCgroup{both, false}, "swap"},
		{"", "", foundCgroup{sandbox.Limits{Pids: 1}, true}, "memory"},
		{"runsc", "", foundCgroup{}, ""},
		{"runsc", "Your kernel does not support PIDs limit capabilities", foundCgroup{}, "pids"},
	} {
		r := &containerRun{cfg: sandbox.Config{Runtime: c.runtime}}
		if got := strings.Join(r.droppedLimits([]string{c.warning}, c.found), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestUnderTheSnapTheSupervisorForbidsNewPrivileges(t *testing.T) {
	e := realEngine(t)
	e.system.DockerRootDir = answeringEngine(t, "docker-snap").system.DockerRootDir
	box := boxOf(t, e, smallProject(t))
	found, err := e.docker.ContainerInspect(t.Context(), ourContainers(t, e)[0].ID)
	testkit.Must(t, err)
	if len(found.HostConfig.SecurityOpt) > 0 {
		t.Errorf("the engine was asked for %q", found.HostConfig.SecurityOpt)
	}
	for range 20 {
		wantShell(t, box, `awk '/^NoNewPrivs/ { print $2 }' /proc/self/status`, "1")
	}
}
