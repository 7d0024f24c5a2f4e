package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
	"mutbox/sandbox/internal/local"
	"mutbox/sandbox/internal/wire"
)

// A roomPlan describes the boxes of a run in namespaces. A room is the file system of such a box. It has a
// container's layout, so the tests behave as they would in Docker.
type roomPlan struct {
	cfg    sandbox.Config
	layout *layout.Layout
}

func prepareRooms(cfg sandbox.Config) (sandbox.Launcher, error) {
	l, err := layout.Plan(cfg, layout.Caller())
	if err := cmp.Or(layout.CheckExist(slices.Concat(cfg.Environment.Mounts, cfg.Mounts)...), err); err != nil {
		return sandbox.Launcher{}, err
	}
	return sandbox.Launcher{Start: roomPlan{cfg, l}.start}, l.CoverSpecialFiles(cfg)
}

func (p roomPlan) start(ctx context.Context) (*sandbox.Box, error) {
	supervisor, err := local.Supervisor(ctx)
	if err != nil {
		return nil, err
	}
	cmd, release, err := p.command(supervisor, wire.EnterRoom)
	if err != nil {
		return nil, err
	}
	defer release()
	process, err := local.Spawn(cmd)
	if err != nil {
		return nil, fault.Fail("cannot start the supervisor in namespaces: %w", err).WithHint("`mutbox doctor` checks the sandbox")
	}
	setup := p.layout.Setup(layout.DefaultPath)
	setup.WritableRoot = true
	return sandbox.OpenBox(ctx, p.cfg, setup, process.Out, process.In, process.Stop)
}

// tryRoom builds the room of an empty project.
func tryRoom(supervisor string) error {
	cfg := sandbox.Config{Root: "/project", Snapshot: &sandbox.Snapshot{}, Limits: sandbox.Limits{}.WithDefaults()}
	l, err := layout.Plan(cfg, layout.Caller())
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
	cmd = local.Command(supervisor, argument)
	cmd.ExtraFiles = []*os.File{theirs}
	addNamespaces(cmd.SysProcAttr, p.layout.User, room.OwnNetwork)
	return cmd, func() { _ = theirs.Close() }, nil
}

func (p roomPlan) room(supervisor string) (wire.Room, error) {
	l, ownNetwork := p.layout, p.cfg.Network != "host"
	skeleton, err := l.Layer(nil).Skeleton()
	project, tools := p.cfg.Snapshot.Project, p.cfg.Snapshot.Tools
	space := wire.Space{Bytes: p.cfg.Limits.Disk, Files: layout.SpareInodes}
	shared := wire.Space{Bytes: space.Bytes + project.Bytes + tools.Bytes, Files: space.Files + int64(project.Entries+tools.Entries)}

	// The copy, HOME and the temporary folder share one mount, since a file cannot be renamed from one mount to another.
	places := map[string]wire.Place{
		l.Root: {}, l.Tmp: {}, layout.Home: {}, layout.Tools: {},
		layout.Cache: {Space: space}, layout.Shm: {Space: space}, layout.Supervisor: {Source: supervisor},
	}
	if _, hidden := l.Binds[l.Enclosing(l.Root)]; hidden {
		places[l.Root] = wire.Place{Space: shared}
	}
	for _, name := range []string{"/etc/hosts", "/etc/resolv.conf"} {
		if _, err := os.Stat(name); err == nil && !ownNetwork {
			places[name] = wire.Place{Source: name}
		}
	}
	for _, bind := range l.Mounts() {
		places[bind.Target] = wire.Place{Source: bind.Source, Writable: bind.Writable}
	}
	room := wire.Room{Skeleton: skeleton, Space: shared, Supervisor: layout.Supervisor, OwnNetwork: ownNetwork}
	for _, target := range slices.Sorted(maps.Keys(places)) {
		place := places[target]
		place.Target = target
		room.Places = append(room.Places, place)
	}
	return room, err
}
