package docker

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/cli/cli/connhelper"
	"github.com/docker/docker/client"
	"github.com/docker/go-connections/tlsconfig"

	"mutbox/internal/fault"
)

// An endpoint is the address of an engine.
type endpoint struct {
	host string
	// origin names the setting that gave the address, for messages.
	origin string
	tls    *tlsconfig.Options
}

// A locator finds the engine in the same order as the docker command.
type locator struct {
	getenv func(string) string
	// sockets are tried when nothing is configured.
	sockets []string
}

func systemLocator() locator {
	sockets := []string{"/var/run/docker.sock"}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		sockets = append(sockets, filepath.Join(dir, "docker.sock"))
	}
	sockets = append(sockets, fmt.Sprintf("/run/user/%d/docker.sock", os.Getuid()))
	if home, err := os.UserHomeDir(); err == nil {
		sockets = append(sockets, filepath.Join(home, ".docker/run/docker.sock"), filepath.Join(home, ".docker/desktop/docker.sock"))
	}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
		sockets = append(sockets, filepath.Join(dir, "podman/podman.sock"))
	}
	if os.Getuid() == 0 {
		sockets = append(sockets, "/run/podman/podman.sock")
	}
	return locator{getenv: os.Getenv, sockets: sockets}
}

// hasTrace reports whether an engine is configured, rightly or not, or has a socket.
func (l locator) hasTrace() bool {
	found, err := l.find()
	return found != nil || err != nil
}

// find returns nil when no engine is configured and no socket exists.
func (l locator) find() (*endpoint, error) {
	if host := l.getenv("DOCKER_HOST"); host != "" {
		found := &endpoint{host: host, origin: "DOCKER_HOST"}
		dir, verify := l.getenv("DOCKER_CERT_PATH"), l.getenv("DOCKER_TLS_VERIFY") != ""
		if dir != "" || verify {
			found.tls = certificatesIn(cmp.Or(dir, l.configDir()), !verify)
		}
		return found, nil
	}
	name, err := l.contextName()
	if err != nil {
		return nil, err
	}
	if name != "" && name != "default" {
		return l.context(name)
	}
	for _, socket := range l.sockets {
		if _, err := os.Stat(socket); err == nil {
			return &endpoint{host: "unix://" + socket, origin: "the default socket"}, nil
		}
	}
	return nil, nil
}

// configDir is "" for a user with no home: the working folder, which is the project's, must not stand in for it.
func (l locator) configDir() string {
	if dir := l.getenv("DOCKER_CONFIG"); dir != "" {
		return dir
	}
	if home := l.getenv("HOME"); home != "" {
		return filepath.Join(home, ".docker")
	}
	return ""
}

func (l locator) contextName() (string, error) {
	if name := l.getenv("DOCKER_CONTEXT"); name != "" || l.configDir() == "" {
		return name, nil
	}
	var config struct{ CurrentContext string }
	file := filepath.Join(l.configDir(), "config.json")
	err := readDockerJSON(file, &config)
	// The docker command also goes on without a file that it may not read, as after sudo -u.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return "", fault.Refuse("the Docker config %s cannot be read: %w", file, err).WithHint("mend it, or set DOCKER_HOST")
	}
	return config.CurrentContext, nil
}

func (l locator) context(name string) (*endpoint, error) {
	var meta struct {
		Endpoints struct {
			Docker struct {
				Host          string
				SkipTLSVerify bool
			}
		}
	}
	store, id := filepath.Join(cmp.Or(l.configDir(), "/"), "contexts"), fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	err := readDockerJSON(filepath.Join(store, "meta", id, "meta.json"), &meta)
	docker := meta.Endpoints.Docker
	if err == nil && docker.Host == "" {
		err = errors.New("it names no engine")
	}
	if err != nil {
		return nil, fault.Refuse("the Docker context %q cannot be used: %w", name, err).
			WithHint("choose one that `docker context ls` shows, or set DOCKER_HOST")
	}
	found := &endpoint{host: docker.Host, origin: fmt.Sprintf("the Docker context %q", name)}
	if tls := certificatesIn(filepath.Join(store, "tls", id, "docker"), docker.SkipTLSVerify); tls.CAFile != "" || tls.CertFile != "" || docker.SkipTLSVerify {
		found.tls = tls
	}
	return found, nil
}

func readDockerJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	text := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err != nil || text == "" {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

func certificatesIn(dir string, skipVerify bool) *tlsconfig.Options {
	existing := func(name string) string {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil || dir == "" {
			return ""
		}
		return filepath.Join(dir, name)
	}
	return &tlsconfig.Options{
		CAFile: existing("ca.pem"), CertFile: existing("cert.pem"), KeyFile: existing("key.pem"),
		InsecureSkipVerify: skipVerify, ExclusiveRootPools: true,
	}
}

func (e *endpoint) isSocket() bool { return strings.HasPrefix(e.host, "unix://") }

func (e *endpoint) newClient() (*client.Client, error) {
	if strings.HasPrefix(e.host, "ssh://") {
		return e.overSSH()
	}
	if !e.isSocket() && !strings.HasPrefix(e.host, "tcp://") {
		return nil, fault.Refuse("%s names %q, which is no engine's address", e.origin, e.host).WithHint("write unix:///PATH, tcp://HOST:PORT or ssh://USER@HOST")
	}
	var options []client.Opt
	if e.tls != nil && !e.isSocket() {
		config, err := tlsconfig.Client(*e.tls)
		if err != nil {
			return nil, fault.Refuse("the certificates for %s cannot be used: %w", e.host, err)
		}
		options = append(options, client.WithHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: config}, CheckRedirect: client.CheckRedirect}))
	}
	docker, err := client.NewClientWithOpts(append(options, client.WithHost(e.host), client.WithAPIVersionNegotiation())...)
	if err != nil {
		return nil, fault.Refuse("%s names %q, which is no engine's address: %w", e.origin, e.host, err)
	}
	return docker, nil
}

// overSSH does as the docker command does: each connection is an ssh that runs docker system dial-stdio.
func (e *endpoint) overSSH() (*client.Client, error) {
	helper, err := connhelper.GetConnectionHelper(e.host)
	if err != nil {
		// The address is left out, since its fault may be that it holds a password.
		return nil, fault.Refuse("%s names no engine's address: %w", e.origin, err).WithHint("write ssh://USER@HOST, and log in with a key")
	}
	return client.NewClientWithOpts(client.WithHTTPClient(&http.Client{Transport: &http.Transport{}, CheckRedirect: client.CheckRedirect}),
		client.WithHost(helper.Host), client.WithDialContext(helper.Dialer), client.WithAPIVersionNegotiation())
}
