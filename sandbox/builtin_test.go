package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"mutbox/images"
)

// confinedRig skips where the machine does not allow this way, but not in CI.
func confinedRig(t *testing.T, way confinement, change func(*Config)) rig {
	t.Helper()
	engine, err := builtinEngine(t.Context(), []confinement{way})
	if errors.Is(err, ErrCannotConfine) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	noFault(t, err)
	cfg, python := rigConfig(t, Limits{})
	if change != nil {
		change(&cfg)
	}
	sandbox, err := engine.Prepare(t.Context(), cfg)
	noFault(t, err)
	t.Cleanup(func() { noFault(t, sandbox.Close()) })
	box, err := sandbox.Start(t.Context())
	noFault(t, err)
	return rig{box, t, python}
}

func inEachConfinement(t *testing.T, test func(*testing.T, confinement)) {
	for _, way := range confinements {
		t.Run(way.name, func(t *testing.T) { test(t, way) })
	}
}

func sharing(mounts ...images.Mount) func(*Config) {
	return func(cfg *Config) { cfg.Mounts = mounts }
}

// succeeding returns a job that prints those of the Python statements that raise no OSError.
func (r rig) succeeding(startup string, statements ...string) Job {
	const try = "\nfor statement in sys.argv[1:]:\n try: exec(statement); print(statement)\n except OSError: pass"
	job := r.cold("from socket import *\n" + startup + try)
	job.Program.Argv = append(job.Program.Argv, statements...)
	return job
}

func TestAConfinedJobChangesNothingOutsideItsBox(t *testing.T) {
	changes := []string{
		"open(d + '/f', 'a').write('x')", "os.truncate(d + '/f', 1)", "os.chmod(d + '/f', 0o700)", "os.utime(d + '/f', (1, 1))",
		"os.chown(d + '/f', os.getuid(), -1)", "os.fchmod(os.open(d + '/f', os.O_RDONLY), 0o750)",
		"os.chmod('f', 0o710, dir_fd=os.open(d, os.O_RDONLY))", "os.symlink(d + '/f', 'link'); os.chmod('link', 0o711)",
		"os.chmod('/proc/self/fd/%d' % os.open(d + '/f', os.O_PATH), 0o751)",
		"open(d + '/new', 'w')", "os.mkdir(d + '/folder')", "os.symlink('f', d + '/link')", "os.rename(d + '/f', d + '/g')", "os.remove(d + '/gone')",
	}
	inEachConfinement(t, func(t *testing.T, way confinement) {
		outside := t.TempDir()
		plantFiles(t, outside, map[string]string{"f": "precious", "gone": "precious"})
		startup := fmt.Sprintf("d = %q", outside)
		for _, change := range []func(*Config){nil, sharing(images.Mount{Source: outside})} {
			r := confinedRig(t, way, change)
			r.prints(r.succeeding(startup, changes...), "")
		}
		r := confinedRig(t, way, sharing(images.Mount{Source: outside, Writable: true}))
		r.prints(r.succeeding(startup, changes...), strings.Join(changes, "\n"))
	})
}

func TestAConfinedJobReadsItsDependenciesAndCannotChangeThem(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, way confinement) {
		var venv string
		r := confinedRig(t, way, func(cfg *Config) {
			venv = filepath.Join(cfg.Root, "pkg", ".venv")
			plantFiles(t, venv, map[string]string{"lib": "installed"})
			cfg.Environment.Mounts = append(cfg.Environment.Mounts, images.Mount{Source: venv, Target: venv})
		})
		r.prints(shellJob("{ echo changed > pkg/.venv/lib; rm -rf pkg; } 2> /dev/null; true"), "")
		r.prints(shellJob("cat pkg/.venv/lib pkg/b.txt"), "installedb.txt")
	})
}

func TestAConfinedJobLeavesNothingForTheNext(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, way confinement) {
		r := confinedRig(t, way, nil)
		// The last three are closed, but a box in namespaces lets their owner open them.
		folders := `for d in . "$HOME" "$TMPDIR" "$HOME/.." "$PWD/.." "$TMPDIR/.."; do `
		r.prints(shellJob(folders+`chmod u+w "$d"; touch "$d/left"; done 2> /dev/null; ls left "$HOME" "$TMPDIR" | grep -c left`), "3")
		r.prints(shellJob(folders+`test -e "$d/left"; printf $?; done; touch "$HOME/../left" 2> /dev/null || echo closed`), "111111closed")
		const share = "import _posixshmem, _multiprocessing\n_posixshmem.shm_open('/%[1]s', os.O_CREAT | os.O_EXCL | os.O_RDWR)\n" +
			"_posixshmem.shm_open('/%[1]s', os.O_RDONLY)\n_multiprocessing.SemLock(1, 1, 1, '/%[1]s', False)"
		name := fmt.Sprint("mutbox-test-", os.Getpid())
		r.prints(r.cold(fmt.Sprintf(share, name)), "")
		r.prints(r.cold(fmt.Sprintf(share, name)), "")
		if left, _ := filepath.Glob("/dev/shm/*" + name); len(left) > 0 {
			t.Errorf("the machine has %q", left)
		}
	})
}

func TestAConfinedJobDoesWhatTestsDo(t *testing.T) {
	usual := []string{
		"os.rename('a.txt', tmp + '/a'); os.rename(tmp + '/a', home + '/a'); os.rename(home + '/a', 'pkg/a')",
		"os.rename('pkg/deep', tmp + '/deep'); os.link(tmp + '/deep/c.txt', 'c')",
		"os.chmod('c', 0o600); os.utime('c'); shutil.copy2('c', tmp); os.fchmod(os.memfd_create('m'), 0o600)",
		"os.symlink(sys.executable, 'python'); os.utime('python', follow_symlinks=False)",
		"open(os.devnull, 'w').write('x'); open('/dev/urandom', 'rb').read(1); os.write(os.openpty()[1], b'x')",
		"subprocess.run('echo > /dev/stdout', shell=True, check=True, capture_output=True)",
		"child = subprocess.Popen(['sleep', '99'], start_new_session=True); os.killpg(child.pid, 0); child.kill()",
		"pool = multiprocessing.Pool(1); assert pool.map(abs, [-1]) == [1]; pool.terminate()",
		"getpass.getuser()",
		"s = create_server(('localhost', 0)); create_connection(s.getsockname()).sendmsg([b'x'])",
		"s = create_server(('', 0)); create_connection(('127.0.0.1', s.getsockname()[1]))",
		"s = socket(type=SOCK_DGRAM); s.bind(('127.0.0.1', 0)); socket(type=SOCK_DGRAM).sendto(b'x', s.getsockname()); s.recv(1)",
		"s = socket(AF_UNIX); s.bind('s'); s.listen(); socket(AF_UNIX).connect('s')",
		"s = socket(AF_UNIX); s.bind(''); s.listen(); socket(AF_UNIX).connect(s.getsockname())",
	}
	inEachConfinement(t, func(t *testing.T, way confinement) {
		r := confinedRig(t, way, nil)
		job := r.succeeding("import getpass, multiprocessing, shutil, subprocess; tmp, home = os.environ['TMPDIR'], os.environ['HOME']", usual...)
		r.prints(job, strings.Join(usual, "\n"))
		r.prints(job, strings.Join(usual, "\n"))
	})
}

func TestAConfinedJobReachesTheMachinesListenersOnlyWithItsNetwork(t *testing.T) {
	listen := func(network, address string) net.Addr {
		listener, err := net.Listen(network, address)
		noFault(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr()
	}
	if runtime.GOOS != "linux" {
		t.Skip("it needs abstract sockets")
	}
	datagrams, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	noFault(t, err)
	defer datagrams.Close()
	folder, err := os.MkdirTemp("", "socket") // a test's own folder is too long for an address
	noFault(t, err)
	defer os.RemoveAll(folder)
	udp := fmt.Sprintf("('127.0.0.1', %d)", datagrams.LocalAddr().(*net.UDPAddr).Port)
	connections := []string{
		fmt.Sprintf("create_connection(('127.0.0.1', %d))", listen("tcp", "127.0.0.1:0").(*net.TCPAddr).Port),
		fmt.Sprintf(`socket(AF_UNIX).connect('\0' + %q)`, listen("unix", "@"+folder).String()[1:]),
		fmt.Sprintf("socket(AF_UNIX).connect(%q)", listen("unix", folder+"/s")),
	}
	arrived := func() (text string) {
		// The loopback keeps the order, so this mark comes after all that the job sent.
		_, err := datagrams.WriteTo([]byte("."), datagrams.LocalAddr())
		noFault(t, errors.Join(err, datagrams.SetReadDeadline(time.Now().Add(rigPatience.Wall))))
		for letter := []byte{0}; letter[0] != '.'; text += string(letter) {
			_, err := datagrams.Read(letter)
			noFault(t, err)
		}
		return text
	}
	send := func(r rig) {
		r.ends(r.succeeding("s = socket(type=SOCK_DGRAM); to = "+udp, "s.sendto(b'a', to)", "s.sendmsg([b'b'], [], 0, to)", "s.connect(to); s.send(b'c')"), Exited)
	}
	inEachConfinement(t, func(t *testing.T, way confinement) {
		r := confinedRig(t, way, nil)
		r.prints(r.succeeding("", connections...), "")
		if send(r); arrived() != "." {
			t.Error("a datagram left the box")
		}
		r = confinedRig(t, way, func(cfg *Config) { cfg.Network, cfg.Mounts = "host", []images.Mount{{Source: folder}} })
		r.prints(r.succeeding("", connections...), strings.Join(connections, "\n"))
		if send(r); arrived() != "abc." {
			t.Error("the host's network is closed")
		}
	})
}

func TestAConfinedJobHasNoHoldOnTheMachine(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, way confinement) {
		r := confinedRig(t, way, nil)
		// Both are harmless: this process ignores the signal, and the setting is not written.
		r.prints(r.succeeding("", fmt.Sprintf("os.kill(%d, %d)", os.Getpid(), syscall.SIGWINCH), "os.open('/proc/sys/vm/swappiness', os.O_WRONLY)"), "")
		const fileRights = 0b110
		r.prints(r.cold(fmt.Sprintf("status = dict(line.split(':') for line in open('/proc/self/status'))\n"+
			"print(int(status['CapPrm'], 16) & ~%d, int(status['NoNewPrivs']))", fileRights)), "0 1")
	})
}

func TestTheBuiltInSandboxTakesTheFirstWayThatWorks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux")
	}
	denied := confinement{name: "walls", try: func(string) error { return errors.New("denied") }}
	allowed := confinement{name: "hedges", try: func(string) error { return nil }}
	engine, err := builtinEngine(t.Context(), []confinement{denied, allowed})
	if noFault(t, err); engine.Info().Kind != "builtin" || engine.Info().Confinement != "hedges" {
		t.Errorf("got %+v", engine.Info())
	}
	_, err = builtinEngine(t.Context(), []confinement{denied})
	wantWords(t, err, true, "cannot confine", "no walls (denied)", "--sandbox process")
}
