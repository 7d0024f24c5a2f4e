package backends

import (
	"fmt"
	"path/filepath"
	"testing"

	"mutbox/images"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/builtin"
)

func roomRig(t *testing.T, change func(*sandbox.Config)) rig {
	return confined(builtin.Confinements[0]).rig(t, change)
}

func TestMountsBelowASharedFolderAreReadOnlyToo(t *testing.T) {
	// Every machine has a mount that all may write below /dev.
	for _, writable := range []bool{false, true} {
		r := roomRig(t, sharing(images.Mount{Source: "/dev", Target: "/shared", Writable: writable}))
		r.prints(r.cold("print(str(os.access('/shared/shm', os.W_OK)).lower())"), fmt.Sprint(writable))
	}
}

// So it is for a project in /usr/src/app.
func TestAProjectInASharedFolderIsStillACopy(t *testing.T) {
	r := roomRig(t, func(cfg *sandbox.Config) { cfg.Mounts = []images.Mount{{Source: filepath.Dir(cfg.Root)}} })
	r.prints(shellJob("rm a.txt && ls"), "pkg")
	r.prints(shellJob("cat a.txt"), "a.txt")
}

func TestEachRoomHasItsOwnPorts(t *testing.T) {
	const listen = "import socket; server = socket.create_server(('localhost', 8080))"
	first, second := roomRig(t, nil), roomRig(t, nil)
	first.prints(first.warm(listen, ""), "")
	second.prints(second.cold(listen), "")
}

func TestARoomHasLimits(t *testing.T) {
	r := roomRig(t, tight)
	r.ends(shellJob(`head -c 80000000 /dev/zero > /tmp/big`), sandbox.OutOfDisk)
	r.ends(r.cold("import time; held = b'x' * (120 << 20); time.sleep(100)"), sandbox.OutOfMemory)
	r.ends(shellJob("for i in $(seq 30); do sleep 100 & done; wait"), sandbox.OutOfProcesses)
	r.prints(shellJob("ls /tmp/big 2> /dev/null; cat a.txt"), "a.txt")
}
