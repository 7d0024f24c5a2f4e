package docker

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"mutbox/internal/testkit"
)

// only is a locator that knows nothing of this machine.
func only(env map[string]string, sockets ...string) locator {
	return locator{getenv: func(name string) string { return env[name] }, sockets: sockets}
}

// deadSocket returns the path of a socket on which nobody listens. It is short enough for every platform.
func deadSocket(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "sock")
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, os.RemoveAll(dir)) })
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir + "/s"})
	testkit.Must(t, err)
	listener.SetUnlinkOnClose(false)
	testkit.Must(t, listener.Close())
	return dir + "/s"
}

func dockerConfigDir(t *testing.T, config string, hosts map[string]string) string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{"config.json": config}
	for name, host := range hosts {
		files[fmt.Sprintf("contexts/meta/%x/meta.json", sha256.Sum256([]byte(name)))] = fmt.Sprintf(`{"Endpoints":{"docker":{"Host":%q}}}`, host)
	}
	testkit.PlantFiles(t, dir, files)
	return dir
}

func TestEngineIsFoundInTheDockerCommandsOrder(t *testing.T) {
	config := dockerConfigDir(t, "\uFEFF{\"currentContext\": \"current\"}\r\n", map[string]string{"current": "unix:///current", "named": "unix:///named"})
	socket := deadSocket(t)
	for want, env := range map[string]map[string]string{
		"unix:///variable": {"DOCKER_CONFIG": config, "DOCKER_CONTEXT": "named", "DOCKER_HOST": "unix:///variable"},
		"unix:///named":    {"DOCKER_CONFIG": config, "DOCKER_CONTEXT": "named"},
		"unix:///current":  {"DOCKER_CONFIG": config},
		"unix://" + socket: {"DOCKER_CONFIG": config, "DOCKER_CONTEXT": "default"},
	} {
		found, err := only(env, socket+".missing", socket).find()
		if err != nil || found.host != want {
			t.Errorf("with %v: got %v, %v; want %s", env, found, err, want)
		}
	}
}

func TestAutoTakesDockerWhereverThereIsATraceOfAnEngine(t *testing.T) {
	socket := deadSocket(t)
	nothing := only(map[string]string{"DOCKER_CONFIG": dockerConfigDir(t, "", nil)}, socket+".missing")
	if nothing.hasTrace() {
		t.Error("an engine was found where there is none")
	}
	_, err := connect(t.Context(), nothing)
	testkit.WantWords(t, err, false, "no Docker engine was found", "--sandbox process")

	for _, where := range []locator{
		only(nil, socket),
		only(map[string]string{"DOCKER_HOST": "unix://" + socket + ".missing"}),
		only(map[string]string{"DOCKER_CONFIG": dockerConfigDir(t, `{"currentContext":"c"}`, map[string]string{"c": "unix://" + socket})}),
	} {
		if !where.hasTrace() {
			t.Error("auto would pass over an engine that is down")
		}
		_, err := connect(t.Context(), where)
		testkit.WantWords(t, err, false, socket, "does not answer", "docker group", "rootless Docker", "--sandbox process")
	}
}

func TestEngineThatDeniesPermission(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may open every socket")
	}
	socket := deadSocket(t)
	testkit.Must(t, os.Chmod(socket, 0))
	_, err := connect(t.Context(), only(nil, socket))
	testkit.WantWords(t, err, false, "denies permission", "docker group", "rootless Docker", "--sandbox process")
}

func TestUnusableEngineSettingsAreRefused(t *testing.T) {
	for word, env := range map[string]map[string]string{
		"log in with a key":   {"DOCKER_HOST": "ssh://ann:hunter2@engine.invalid"},
		"no engine's address": {"DOCKER_HOST": "engine"},
		`context "lost"`:      {"DOCKER_CONFIG": t.TempDir(), "DOCKER_CONTEXT": "lost"},
		"config.json":         {"DOCKER_CONFIG": dockerConfigDir(t, "{", nil)},
	} {
		if !only(env).hasTrace() {
			t.Errorf("auto would pass over the fault %q", word)
		}
		_, err := connect(t.Context(), only(env))
		testkit.WantWords(t, err, true, word)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the password is shown: %v", err)
		}
	}
}

func TestAutoReachesTheEngineOfAContext(t *testing.T) {
	config := dockerConfigDir(t, `{"currentContext":"c"}`, map[string]string{"c": testkit.Docker(t)})
	engine, err := connect(t.Context(), only(map[string]string{"DOCKER_CONFIG": config}))
	testkit.Must(t, err)
	defer engine.Close()
	if info := engine.Info(); info.Version == "" || info.CPUs < 1 || info.Memory < 1 {
		t.Errorf("got %+v", info)
	}
}
