package testkit

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Postgres starts a server on loopback until the test ends, and returns its port. The user "postgres" needs the password.
func Postgres(t testing.TB, password string) string {
	t.Helper()
	programs := need(t, FindPostgres)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("starting Postgres: %v", err)
		}
	}
	// Not t.TempDir, whose parent another user cannot enter.
	folder, err := os.MkdirTemp("", "mutbox-postgres")
	check(err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	owner, err := serverOwner()
	check(err)
	data, secret := filepath.Join(folder, "data"), filepath.Join(folder, "password")
	check(os.WriteFile(secret, []byte(password), 0o600))
	if owner != nil {
		check(errors.Join(os.Chown(folder, int(owner.Uid), -1), os.Chown(secret, int(owner.Uid), -1)))
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	check(err)
	defer log.Close()
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, name), args...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, []string{"LC_ALL=C"}, log, log
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	failed := func(err error) {
		t.Helper()
		said, _ := os.ReadFile(log.Name())
		t.Fatalf("starting Postgres: %v\n%s", err, said)
	}
	if err := command("initdb", "-D", data, "-U", "postgres", "-E", "UTF8", "--auth=password", "--pwfile", secret, "--no-sync").Run(); err != nil {
		failed(err)
	}

	port, err := freePort()
	check(err)
	server := command("postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	check(server.Start())
	var ending error
	ended := make(chan struct{})
	go func() {
		ending = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		<-ended
	})
	for command("pg_isready", "-q", "-h", "127.0.0.1", "-p", port, "-U", "postgres").Run() != nil {
		select {
		case <-ended:
			failed(ending)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return port
}

// serverOwner is nil but for root, as whom Postgres will not run.
func serverOwner() (*syscall.Credential, error) {
	if os.Getuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}
