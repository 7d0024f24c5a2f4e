package e2e

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// A relay is a socket in front of the engine, so that one run can lose the engine while other tests keep it.
type relay struct {
	// stop ends every connection and takes no more.
	stop context.CancelFunc
	// losesAnswerTo, if set, is part of the next request that the engine carries out unheard.
	losesAnswerTo atomic.Pointer[string]
}

// throughRelay sends the rig's later runs through a new relay.
func (r *faultRig) throughRelay() *relay {
	engine, isSocket := strings.CutPrefix(r.engine.DaemonHost(), "unix://")
	if !isSocket {
		r.Skip("the engine has no socket")
	}
	// A test's own folder is too long a name for a socket.
	folder, err := os.MkdirTemp("", "relay")
	r.check(err)
	r.Cleanup(func() { _ = os.RemoveAll(folder) })
	ctx, stop := context.WithCancel(r.Context())
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(folder, "sock"))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	relay := &relay{stop: func() { _ = listener.Close(); stop() }}
	r.check(err)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go relay.serve(ctx, near, engine)
		}
	}()
	r.host = "unix://" + listener.Addr().String()
	return relay
}

func (l *relay) serve(ctx context.Context, near net.Conn, engine string) {
	defer near.Close()
	far, err := new(net.Dialer).DialContext(ctx, "unix", engine)
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() { _ = near.Close() })()
	var deaf atomic.Bool
	go func() {
		defer far.Close()
		_, _ = io.Copy(writerFunc(func(request []byte) (int, error) {
			if part := l.losesAnswerTo.Load(); part != nil && bytes.Contains(request, []byte(*part)) {
				deaf.Store(l.losesAnswerTo.CompareAndSwap(part, nil))
			}
			return far.Write(request)
		}), near)
	}()
	_, _ = io.Copy(writerFunc(func(answer []byte) (int, error) {
		if deaf.Load() {
			return 0, net.ErrClosed
		}
		return near.Write(answer)
	}), far)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
