package backends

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
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func sharing(mounts ...images.Mount) func(*sandbox.Config) {
	return func(cfg *sandbox.Config) { cfg.Mounts = mounts }
}

// succeeding returns a job that prints those of the Python statements that raise no OSError.
func (r rig) succeeding(startup string, statements ...string) sandbox.Job {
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
	inEachConfinement(t, func(t *testing.T, on target) {
		outside := t.TempDir()
		testkit.PlantFiles(t, outside, map[string]string{"f": "precious", "gone": "precious"})
		startup := fmt.Sprintf("d = %q", outside)
		for _, change := range []func(*sandbox.Config){nil, sharing(images.Mount{Source: outside})} {
			r := on.rig(t, change)
			r.prints(r.succeeding(startup, changes...), "")
		}
		r := on.rig(t, sharing(images.Mount{Source: outside, Writable: true}))
		r.prints(r.succeeding(startup, changes...), strings.Join(changes, "\n"))
	})
}

func TestAConfinedJobReadsItsDependenciesAndCannotChangeThem(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, on target) {
		var venv string
		r := on.rig(t, func(cfg *sandbox.Config) {
			venv = filepath.Join(cfg.Root, "pkg", ".venv")
			testkit.PlantFiles(t, venv, map[string]string{"lib": "installed"})
			cfg.Environment.Mounts = append(cfg.Environment.Mounts, images.Mount{Source: venv, Target: venv})
		})
		r.prints(shellJob("{ echo changed > pkg/.venv/lib; rm -rf pkg; } 2> /dev/null; true"), "")
		r.prints(shellJob("cat pkg/.venv/lib pkg/b.txt"), "installedb.txt")
	})
}

func TestAConfinedJobLeavesNothingForTheNext(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, on target) {
		r := on.rig(t, nil)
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
	inEachConfinement(t, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		job := r.succeeding("import getpass, multiprocessing, shutil, subprocess; tmp, home = os.environ['TMPDIR'], os.environ['HOME']", usual...)
		r.prints(job, strings.Join(usual, "\n"))
		r.prints(job, strings.Join(usual, "\n"))
	})
}

func TestAConfinedJobReachesTheMachinesListenersOnlyWithItsNetwork(t *testing.T) {
	listen := func(network, address string) net.Addr {
		listener, err := net.Listen(network, address)
		testkit.Must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr()
	}
	if runtime.GOOS != "linux" {
		t.Skip("it needs abstract sockets")
	}
	datagrams, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	testkit.Must(t, err)
	defer datagrams.Close()
	folder, err := os.MkdirTemp("", "socket") // a test's own folder is too long for an address
	testkit.Must(t, err)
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
		testkit.Must(t, errors.Join(err, datagrams.SetReadDeadline(time.Now().Add(rigPatience.Wall))))
		for letter := []byte{0}; letter[0] != '.'; text += string(letter) {
			_, err := datagrams.Read(letter)
			testkit.Must(t, err)
		}
		return text
	}
	send := func(r rig) {
		r.ends(r.succeeding("s = socket(type=SOCK_DGRAM); to = "+udp, "s.sendto(b'a', to)", "s.sendmsg([b'b'], [], 0, to)", "s.connect(to); s.send(b'c')"), sandbox.Exited)
	}
	inEachConfinement(t, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		r.prints(r.succeeding("", connections...), "")
		if send(r); arrived() != "." {
			t.Error("a datagram left the box")
		}
		r = on.rig(t, func(cfg *sandbox.Config) { cfg.Network, cfg.Mounts = "host", []images.Mount{{Source: folder}} })
		r.prints(r.succeeding("", connections...), strings.Join(connections, "\n"))
		if send(r); arrived() != "abc." {
			t.Error("the host's network is closed")
		}
	})
}

func TestAConfinedJobHasNoHoldOnTheMachine(t *testing.T) {
	inEachConfinement(t, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		// Both are harmless: this process ignores the signal, and the setting is not written.
		r.prints(r.succeeding("", fmt.Sprintf("os.kill(%d, %d)", os.Getpid(), syscall.SIGWINCH), "os.open('/proc/sys/vm/swappiness', os.O_WRONLY)"), "")
		const fileRights = 0b110
		r.prints(r.cold(fmt.Sprintf("status = dict(line.split(':') for line in open('/proc/self/status'))\n"+
			"print(int(status['CapPrm'], 16) & ~%d, int(status['NoNewPrivs']))", fileRights)), "0 1")
	})
}
