package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"syscall"
	"time"

	"mutbox/sandbox/internal/supervisor/files"
	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

type supervisor struct {
	host    *host
	setup   wire.Setup
	tree    *files.Tree
	shared  sharedFile
	spawner *kernel.Spawner
	table   *kernel.Table
	cgroup  *kernel.Cgroup
	held    kernel.HeldMemory
	ipc     kernel.IPC
	// asJob calls a function on the thread whose rights the jobs inherit.
	asJob func(func())
	// disks are the folders that a job can fill.
	disks []string
	// events and machineOOMKills are the counts when they were last read.
	events          kernel.Events
	machineOOMKills int64

	childEnded chan os.Signal
	// child is the cold job or the server that was started last.
	child  *child
	server *server
	// servers counts the servers started so far.
	servers           int
	spoiled, prepared bool
	// tellsProgress says that the host wants to hear how far the job is, and toldProgress when it last did.
	tellsProgress bool
	toldProgress  time.Time
	// stretch is that of the current job.
	stretch float64
}

func (s *supervisor) setUp() error {
	frame, err := s.host.receive(wire.KindSetup)
	if err != nil {
		return err
	}
	if s.setup, err = wire.Decode[wire.Setup](frame); err != nil {
		return err
	}
	if s.setup.Container && os.Getpid() != 1 {
		return errors.New("the supervisor is not PID 1 of its container")
	}
	s.table, s.cgroup = kernel.NewTable(s.setup.Container), &kernel.Cgroup{}
	if s.setup.Container {
		s.cgroup, s.ipc = kernel.OpenCgroup(), kernel.OpenIPC()
	}
	s.events, s.machineOOMKills = s.cgroup.Events(), kernel.MachineOOMKills()
	if s.spawner, err = kernel.NewSpawner(s.setup.Container); err != nil {
		return err
	}
	if err := s.makeCopy(); err != nil {
		return fmt.Errorf("copying the project: %w", err)
	}
	if err := s.raiseFence(); err != nil {
		return fmt.Errorf("confining the jobs: %w", err)
	}
	if s.shared.File, err = kernel.MemoryFile(s.setup.Cache); err != nil {
		return err
	}
	if err := s.setResourceLimits(); err != nil {
		return err
	}
	s.childEnded = make(chan os.Signal, 1)
	signal.Notify(s.childEnded, syscall.SIGCHLD)
	s.host.listen(s.setup.Container)
	ready := wire.Ready{Enforced: wire.Limits{Memory: s.cgroup.Memory, Pids: s.cgroup.Pids}, LimitsSwap: s.cgroup.LimitsSwap}
	return s.host.conn.Send(wire.Encode(wire.KindReady, ready))
}

func (s *supervisor) makeCopy() error {
	if err := os.MkdirAll(s.setup.Cache, 0o755); err != nil {
		return err
	}
	scratch, newStore := []string{s.setup.Tmp, s.setup.Home}, kernel.UnlinkedFile
	s.disks = []string{s.setup.Root}
	if s.setup.Container {
		newStore = kernel.MemoryFile
		for _, folder := range []string{"/dev/shm", "/dev/mqueue"} {
			const writable = 2
			if syscall.Access(folder, writable) == nil {
				scratch = append(scratch, folder)
			}
		}
		s.disks = append([]string{s.setup.Root, s.setup.Tools, s.setup.Cache}, scratch...)
	}
	if pod := s.setup.Pod; pod != nil {
		// A volume belongs to root, so the copy is a folder in it.
		if err := os.MkdirAll(s.setup.Root, 0o755); err != nil {
			return err
		}
		scratch, s.held = append(scratch, pod.Volume), kernel.OpenHeldMemory()
	}
	if s.setup.WritableRoot {
		scratch = append(scratch, "/")
	}
	if s.setup.Fence != nil {
		scratch = append(scratch, s.setup.Fence.SharedMemory)
	}
	store, err := newStore(s.setup.Cache)
	if err != nil {
		return err
	}
	snapshot := &snapshotReader{host: s.host}
	s.tree, err = files.Open(files.Config{
		Copies:   map[string]string{"project": s.setup.Root, "tools": s.setup.Tools},
		Observed: s.setup.Root, Scratch: scratch, Foreign: append([]string{s.setup.Cache}, s.setup.Mounted...),
		Keep: s.setup.Keep, Links: s.setup.Links, ExactTimes: s.setup.ExactTimes, Store: store,
		BytecodeMirror: path.Join(s.setup.Cache, wire.BytecodeFolder),
	}, snapshot)
	_, drainErr := io.Copy(io.Discard, snapshot)
	return cmp.Or(err, drainErr)
}

// setResourceLimits sets the limits that jobs inherit.
func (s *supervisor) setResourceLimits() error {
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil || s.setup.Container || s.setup.Limits.Disk == 0 {
		return err
	}
	// The host's disk has no quota, but no one file may outgrow it. The supervisor's own files must still fit.
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, uint64(max(s.setup.Limits.Disk+s.tree.Size(), sharedFileSize)))
	return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
}

func (s *supervisor) serve() error {
	for {
		select {
		case <-s.host.gone:
			return errHostGone
		case j := <-s.host.jobs:
			o, err := s.run(j)
			if err != nil {
				return err
			}
			if err := s.host.conn.Send(o.frames()...); err != nil {
				return errHostGone
			}
		}
	}
}

// run runs one job and cleans up after it.
func (s *supervisor) run(j job) (*outcome, error) {
	s.reap()
	s.tellsProgress, s.stretch = j.TellProgress, max(j.Stretch, 1)
	if s.server != nil && (!j.Warm || j.Prepare != nil && !s.prepared || !s.server.canServe(j.Program)) {
		s.stopServer()
		s.putBack()
	}
	if s.spoiled {
		return nil, errors.New("an earlier job left it unfit for use")
	}
	o, err := s.runSteps(j)
	if err == nil {
		err = s.blameLimits(o)
	}
	if err != nil {
		return nil, err
	}
	s.putBack()
	if s.server != nil && !s.tree.BaseIntact() {
		s.stopServer()
		s.putBack()
	}
	// What is still full now, such as the cache, would fail every later job.
	s.spoiled = s.spoiled || o.diskFilled && s.diskIsFull()
	opened, complete := s.tree.TakeOpened()
	o.Server, o.Spoiled, o.opened, o.OpeningsMissed = s.servers, s.spoiled, opened, !complete
	if wanted := j.KeepOutput || o.Ending == wire.ServerFailed || o.Ending == wire.NotStarted || (!j.Warm || o.Preparing) && o.failed(); !wanted {
		o.Output = nil
	}
	return o, nil
}

// lay writes the job's files over the copy, and clears the shared file for it.
func (s *supervisor) lay(j job) error {
	for name, content := range j.Files {
		if err := s.tree.Lay(path.Join(s.setup.Root, name), content); err != nil {
			return fmt.Errorf("laying a file over the copy: %w", err)
		}
	}
	return s.shared.clear()
}

func (s *supervisor) putBack() {
	s.emptyNodeFile()
	var keep []kernel.IPCObject
	if s.server != nil {
		keep = s.server.ipc
	}
	if removed := s.ipc.RemoveExcept(keep); s.tree.PutBack() != nil || !removed {
		s.spoiled = true
	}
}

func (s *supervisor) shutDown() {
	if s.table != nil {
		s.sweep(nil)
	}
	if s.setup.Folder != "" {
		_ = files.RemoveAll(s.setup.Folder) // the host, if it lives, tries again and reports
	}
}
