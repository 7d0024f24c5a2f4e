package sandbox

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/sandbox/internal/wire"
)

// A roomPlan describes the boxes of a run in namespaces. They have a container's layout, and so give its verdicts.
type roomPlan struct {
	cfg    Config
	layout *layout
}

func prepareRooms(cfg Config) (starter, error) {
	for _, mount := range slices.Concat(cfg.Environment.Mounts, cfg.Mounts) {
		if _, err := os.Stat(mount.Source); err != nil {
			return nil, fault.Refuse("%q cannot be mounted: %w", mount.Source, err)
		}
	}
	l, err := planLayout(cfg, callerAsUser())
	if err != nil {
		return nil, err
	}
	return roomPlan{cfg, l}.start, l.coverAndTell(cfg)
}

func (p roomPlan) start(ctx context.Context) (*Box, error) {
	supervisor, err := supervisorBinary(ctx, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	cmd, release, err := p.command(supervisor, wire.EnterRoom)
	if err != nil {
		return nil, err
	}
	defer release()
	stream, destroy, err := spawnSupervisor(cmd)
	if err != nil {
		return nil, fault.Fail("cannot start the supervisor in namespaces: %w", err).WithHint("`mutbox doctor` checks the sandbox")
	}
	setup := p.layout.boxSetup(p.cfg, defaultPath)
	setup.WritableRoot = true
	return openBox(ctx, stream, setup, destroy)
}

// tryRoom builds the room of an empty project.
func tryRoom(supervisor string) error {
	cfg := Config{Root: "/project", Snapshot: &Snapshot{}, Limits: Limits{}.withDefaults()}
	l, err := planLayout(cfg, callerAsUser())
	if err != nil {
		return err
	}
	cmd, release, err := roomPlan{cfg, l}.command(supervisor, wire.TryRoom)
	if err != nil {
		return err
	}
	defer release()
	return runTry(cmd)
}

// command returns a supervisor that will start in new namespaces. Call release once it has started, or has failed to.
func (p roomPlan) command(supervisor, argument string) (cmd *exec.Cmd, release func(), err error) {
	room, err := p.room(supervisor)
	if err != nil {
		return nil, nil, err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	go func() {
		_ = json.NewEncoder(ours).Encode(room) // a supervisor that stops reading says why
		_ = ours.Close()
	}()
	cmd = supervisorCommand(supervisor, argument)
	cmd.ExtraFiles = []*os.File{theirs}
	addNamespaces(cmd.SysProcAttr, p.layout.user, room.OwnNetwork)
	return cmd, func() { _ = theirs.Close() }, nil
}

func (p roomPlan) room(supervisor string) (wire.Room, error) {
	l, ownNetwork := p.layout, p.cfg.Network != "host"
	skeleton, err := images.Layer{
		ProgramPath: containerSupervisor, UID: l.user.uid, GID: l.user.gid, Home: containerHome, Links: l.links, Hosts: true,
	}.Skeleton()
	project, tools := p.cfg.Snapshot.project, p.cfg.Snapshot.tools
	space := wire.Space{Bytes: p.cfg.Limits.Disk, Files: spareInodes}
	shared := wire.Space{Bytes: space.Bytes + project.bytes + tools.bytes, Files: space.Files + int64(project.entries+tools.entries)}

	// The copy, HOME and the temporary folder share one mount, since a file cannot be renamed from one mount to another.
	places := map[string]wire.Place{
		l.root: {}, l.tmp: {}, containerHome: {}, containerTools: {},
		containerCache: {Space: space}, containerShm: {Space: space}, containerSupervisor: {Source: supervisor},
	}
	if _, hidden := l.binds[l.enclosing(l.root)]; hidden {
		places[l.root] = wire.Place{Space: shared}
	}
	for _, name := range []string{"/etc/hosts", "/etc/resolv.conf"} {
		if _, err := os.Stat(name); err == nil && !ownNetwork {
			places[name] = wire.Place{Source: name}
		}
	}
	for _, bind := range l.bindMounts() {
		places[bind.Target] = wire.Place{Source: bind.Source, Writable: !bind.ReadOnly}
	}
	room := wire.Room{Skeleton: skeleton, Space: shared, Supervisor: containerSupervisor, OwnNetwork: ownNetwork}
	for _, target := range slices.Sorted(maps.Keys(places)) {
		place := places[target]
		place.Target = target
		room.Places = append(room.Places, place)
	}
	return room, err
}
