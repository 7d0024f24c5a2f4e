// Package layout plans the file system of a box that looks like a container: where the project stands, what is
// mounted and what can be written. Back ends that share it give the same verdicts.
package layout

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/wire"
)

// mutbox's own places in a container.
const (
	base       = "/.mutbox"
	Supervisor = base + "/supervisor"
	Tools      = base + "/tools"
	Cache      = base + "/cache"
	Home       = base + "/home"
	Shm        = "/dev/shm"
	VarTmp     = "/var/tmp"
)

// SpareInodes is how many files jobs may make in each writable place. Empty ones cost memory but no disk.
const SpareInodes = 200_000

// A Layout is a container's file system, apart from its image.
type Layout struct {
	Root, Tmp string
	User      User
	// Tmpfs maps each path to its mount options, and Binds each path to what is mounted there.
	Tmpfs map[string]string
	Binds map[string]images.Mount
	// Links are the symlinks that the image gets, by path.
	Links map[string]string
	// covered maps each special file that is hidden to its name on the host.
	covered map[string]string
}

// Plan lays out the boxes of a run.
func Plan(cfg sandbox.Config, user User) (*Layout, error) {
	if isReserved(cfg.Root) || cfg.Root == "/usr" {
		return nil, fault.Refuse("a project cannot stand at %q in a container", cfg.Root).WithHint("move it into a folder of its own")
	}
	l := &Layout{Root: cfg.Root, Tmp: "/tmp", User: user, Tmpfs: map[string]string{}, Binds: map[string]images.Mount{}}
	if cfg.Root == "/tmp" {
		l.Tmp = base + "/tmp"
	}
	disk, project, tools := cfg.Limits.Disk, cfg.Snapshot.Project, cfg.Snapshot.Tools
	l.addTmpfs(l.Tmp, "1777", disk, 0)
	l.addTmpfs(Shm, "1777", disk, 0)
	l.addTmpfs(Home, "755", disk, 0)
	l.addTmpfs(Cache, "755", disk, 0)
	l.addTmpfs(Tools, "755", ToolsBytes(cfg), tools.Entries)
	l.addTmpfs(cfg.Root, "755", disk, project.Entries)

	// Outer mounts come first. For one target, the user's comes last and wins.
	mounts := slices.Concat(cfg.Neighbours, cfg.Environment.Mounts, cfg.Mounts)
	for i, m := range mounts {
		mounts[i].Target = targetOf(m)
	}
	slices.SortStableFunc(mounts, func(a, b images.Mount) int { return strings.Compare(a.Target, b.Target) })
	for _, m := range mounts {
		if err := l.addBind(m); err != nil {
			return nil, err
		}
	}
	if err := l.addLinks(cfg.Environment.Links); err != nil {
		return nil, err
	}
	// The engine would make the folders on the way to a nested mount, and they would be root's.
	for target := range l.Binds {
		if outer := l.Enclosing(target); isBelow(target, l.Root) && l.Tmpfs[outer] != "" {
			for dir := path.Dir(target); dir != outer; dir = path.Dir(dir) {
				l.addTmpfs(dir, "755", disk, project.Entries)
			}
		}
	}
	return l, nil
}

// Setup tells a supervisor in this layout where things are.
func (l *Layout) Setup(searchPath string) wire.Setup {
	return wire.Setup{
		Container: true, Root: l.Root, Tools: Tools, Cache: Cache, Home: Home, Tmp: l.Tmp, Path: searchPath,
		Mounted: slices.Sorted(maps.Keys(l.Binds)),
	}
}

// Layer returns what an image needs for this layout. program is the supervisor.
func (l *Layout) Layer(program []byte) images.Layer {
	return images.Layer{Program: program, ProgramPath: Supervisor, UID: l.User.UID, GID: l.User.GID, Home: Home, Links: l.Links}
}

// Mounts returns the bind mounts, outer ones first, and then a /dev/null over each special file that is hidden.
func (l *Layout) Mounts() (mounts []images.Mount) {
	for _, target := range slices.Sorted(maps.Keys(l.Binds)) {
		mounts = append(mounts, l.Binds[target])
	}
	for _, target := range slices.Sorted(maps.Keys(l.covered)) {
		// A file that has gone is skipped, because no mount point can be made in a read-only bind.
		if info, err := os.Lstat(l.covered[target]); err == nil && isSpecial(info.Mode()) {
			mounts = append(mounts, images.Mount{Source: os.DevNull, Target: target})
		}
	}
	return mounts
}

func targetOf(m images.Mount) string { return path.Clean(cmp.Or(m.Target, m.Source)) }

func (l *Layout) addLinks(links []images.Mount) error {
	l.Links = map[string]string{}
	for _, link := range links {
		if _, bound := l.Binds[link.Target]; bound {
			continue
		}
		// A mount above the link would hide it. In that case, mount the file that it points to.
		if l.Enclosing(link.Target) == "/" && !isReserved(link.Target) {
			l.Links[link.Target] = link.Source
		} else if err := l.addBind(link); err != nil {
			return err
		}
	}
	// As a link, /var/tmp shares the size limit of /tmp and is put back with it.
	if !slices.ContainsFunc(slices.AppendSeq(l.targets(), maps.Keys(l.Links)), NeedsVarTmp) {
		l.Links[VarTmp] = l.Tmp
	}
	return nil
}

// NeedsVarTmp reports whether /var/tmp must stay a folder for something to stand at target.
func NeedsVarTmp(target string) bool {
	return isBelow(path.Join("/", target)+"/", VarTmp)
}

func isReserved(target string) bool {
	return target == "/" || target == "/etc" || target == "/dev" || target == Shm ||
		slices.ContainsFunc([]string{base, "/proc", "/sys"}, func(dir string) bool { return paths.Within(target, dir) })
}

func isBelow(name, dir string) bool { return strings.HasPrefix(name, dir+"/") }

func (l *Layout) addTmpfs(target, mode string, size int64, entries int) {
	l.Tmpfs[target] = fmt.Sprintf("rw,exec,nosuid,nodev,size=%d,nr_inodes=%d,mode=%s,uid=%d,gid=%d", size, entries+SpareInodes, mode, l.User.UID, l.User.GID)
}

func (l *Layout) addBind(m images.Mount) error {
	if !path.IsAbs(m.Source) || !path.IsAbs(m.Target) {
		return fault.Refuse("the mount of %q at %q needs absolute paths", m.Source, m.Target)
	}
	if isReserved(m.Target) || l.Tmpfs[m.Target] != "" {
		return fault.Refuse("%q cannot be mounted at %q, which the sandbox itself needs", m.Source, m.Target).
			WithHint("keep the toolchain in a folder of its own, such as .venv, and give --mount another place, as in SRC:/data")
	}
	if outer, ok := l.Binds[l.Enclosing(m.Target)]; ok {
		shown := outer.Source + strings.TrimPrefix(m.Target, outer.Target)
		if outer.Writable == m.Writable && sameFileSystem(outer.Source, m.Source) && sameFile(shown, m.Source) {
			return nil
		}
		if _, err := os.Stat(shown); err != nil && !outer.Writable {
			return fault.Refuse("%q cannot be mounted at %q, which does not exist in the read-only %q", m.Source, m.Target, outer.Target).
				WithHint("give --mount another place, as in SRC:/data")
		}
	}
	l.Binds[m.Target] = m
	return nil
}

// Enclosing returns the nearest mount point above target, or "/".
func (l *Layout) Enclosing(target string) string {
	for target != "/" {
		target = path.Dir(target)
		if _, bound := l.Binds[target]; bound || l.Tmpfs[target] != "" {
			break
		}
	}
	return target
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func sameFileSystem(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}

// CoverVolume keeps the engine from making a writable volume, which would have no size limit and outlast each job.
// It reports whether that hides what the image has there.
func (l *Layout) CoverVolume(target string, disk int64) (hidden bool) {
	target = path.Join("/", target)
	if _, bound := l.Binds[target]; bound || l.Tmpfs[target] != "" {
		return false
	}
	if outer := l.Enclosing(target); l.Tmpfs[outer] != "" && !strings.HasPrefix(l.Tmpfs[outer], "ro,") {
		for dir := target; dir != outer; dir = path.Dir(dir) {
			l.addTmpfs(dir, "755", disk, sandbox.MaxSnapshotEntries)
		}
		return false
	}
	l.Tmpfs[target] = "ro,size=4096,mode=755"
	// Nothing can be mounted inside a read-only tmpfs. A writable one that root owns keeps the user out just as well.
	if slices.ContainsFunc(l.targets(), func(inner string) bool { return isBelow(inner, target) }) {
		l.Tmpfs[target] = "rw,size=4096,mode=755,uid=0"
	}
	return true
}

func (l *Layout) targets() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(l.Binds)), slices.Collect(maps.Keys(l.Tmpfs)))))
}
