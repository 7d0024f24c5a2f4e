package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/docker/docker/api/types/mount"

	"mutbox/images"
	"mutbox/internal/fault"
)

// Our own places in a container.
const (
	containerBase   = "/.mutbox"
	containerTools  = containerBase + "/tools"
	containerCache  = containerBase + "/cache"
	containerHome   = containerBase + "/home"
	containerTmp    = "/tmp"
	containerShm    = "/dev/shm"
	containerVarTmp = "/var/tmp"
)

const (
	// spareInodes is how many files jobs may make in each writable place. Empty ones cost memory but no disk.
	spareInodes = 200_000
	// spareToolsBytes leaves room for the bytecode of the tools.
	spareToolsBytes = 16 << 20
)

// A containerUser is who runs in a container.
type containerUser struct {
	uid, gid int
	// remapped is true where the host sees other ids, which own none of its files.
	remapped bool
}

// callerAsUser is the caller, or for root an account that owns nothing.
func callerAsUser() containerUser {
	if os.Getuid() == 0 {
		return containerUser{uid: 65534}
	}
	return containerUser{uid: os.Getuid(), gid: os.Getgid()}
}

// may reports whether the user has all of these rwx bits on a host file.
func (u containerUser) may(info fs.FileInfo, bits fs.FileMode) bool {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && !u.remapped {
		switch {
		case int(stat.Uid) == u.uid:
			bits <<= 6
		case int(stat.Gid) == u.gid:
			bits <<= 3
		}
	}
	return info.Mode()&bits == bits
}

// A layout is a container's file system, apart from its image.
type layout struct {
	root, tmp string
	user      containerUser
	// tmpfs maps each path to its mount options.
	tmpfs map[string]string
	binds map[string]images.Mount
	// links are the symlinks that the image gets, by path.
	links map[string]string
	// covered maps each special file that is hidden to its name on the host.
	covered map[string]string
}

func planLayout(cfg Config, user containerUser) (*layout, error) {
	if isReserved(cfg.Root) || cfg.Root == "/usr" {
		return nil, fault.Refuse("a project cannot stand at %q in a container", cfg.Root).WithHint("move it into a folder of its own")
	}
	l := &layout{root: cfg.Root, tmp: containerTmp, user: user, tmpfs: map[string]string{}, binds: map[string]images.Mount{}}
	if cfg.Root == containerTmp {
		l.tmp = containerBase + "/tmp"
	}
	disk, project, tools := cfg.Limits.Disk, cfg.Snapshot.project, cfg.Snapshot.tools
	l.addTmpfs(l.tmp, "1777", disk, 0)
	l.addTmpfs(containerShm, "1777", disk, 0)
	l.addTmpfs(containerHome, "755", disk, 0)
	l.addTmpfs(containerCache, "755", disk, 0)
	l.addTmpfs(containerTools, "755", 2*tools.bytes+spareToolsBytes, tools.entries)
	l.addTmpfs(cfg.Root, "755", disk, project.entries)

	// Outer mounts come first. For one target, the user's comes last and wins.
	mounts := slices.Concat(cfg.Environment.Mounts, cfg.Mounts)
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
	for target := range l.binds {
		if outer := l.enclosing(target); isBelow(target, l.root) && l.tmpfs[outer] != "" {
			for dir := path.Dir(target); dir != outer; dir = path.Dir(dir) {
				l.addTmpfs(dir, "755", disk, project.entries)
			}
		}
	}
	return l, nil
}

// boxSetup tells a supervisor of this layout where things are.
func (l *layout) boxSetup(cfg Config, searchPath string) boxSetup {
	return boxSetup{
		Container: true, Root: l.root, Tools: containerTools, Cache: containerCache, Home: containerHome, Tmp: l.tmp,
		Path: searchPath, Limits: cfg.Limits, Keep: cfg.Keep, ExactTimes: cfg.ExactTimes, Snapshot: cfg.Snapshot,
		Mounted: slices.Sorted(maps.Keys(l.binds)),
	}
}

func targetOf(m images.Mount) string { return path.Clean(cmp.Or(m.Target, m.Source)) }

func (l *layout) addLinks(links []images.Mount) error {
	l.links = map[string]string{}
	for _, link := range links {
		if _, bound := l.binds[link.Target]; bound {
			continue
		}
		// A mount above the link would hide it, so there the file itself has to do.
		if l.enclosing(link.Target) == "/" && !isReserved(link.Target) {
			l.links[link.Target] = link.Source
		} else if err := l.addBind(link); err != nil {
			return err
		}
	}
	// As a link, /var/tmp shares the size limit of /tmp and is put back with it.
	if !slices.ContainsFunc(slices.AppendSeq(l.targets(), maps.Keys(l.links)), needsVarTmp) {
		l.links[containerVarTmp] = l.tmp
	}
	return nil
}

// needsVarTmp reports whether /var/tmp must stay a folder for something to stand at target.
func needsVarTmp(target string) bool {
	return isBelow(path.Join("/", target)+"/", containerVarTmp)
}

func isReserved(target string) bool {
	return target == "/" || target == "/etc" || target == "/dev" || target == containerShm ||
		slices.ContainsFunc([]string{containerBase, "/proc", "/sys"}, func(dir string) bool { return isAtOrBelow(target, dir) })
}

func isBelow(name, dir string) bool { return strings.HasPrefix(name, dir+"/") }

func (l *layout) addTmpfs(target, mode string, size int64, entries int) {
	l.tmpfs[target] = fmt.Sprintf("rw,exec,nosuid,nodev,size=%d,nr_inodes=%d,mode=%s,uid=%d,gid=%d", size, entries+spareInodes, mode, l.user.uid, l.user.gid)
}

func (l *layout) addBind(m images.Mount) error {
	if !path.IsAbs(m.Source) || !path.IsAbs(m.Target) {
		return fault.Refuse("the mount of %q at %q needs absolute paths", m.Source, m.Target)
	}
	if isReserved(m.Target) || l.tmpfs[m.Target] != "" {
		return fault.Refuse("%q cannot be mounted at %q, which the sandbox itself needs", m.Source, m.Target).
			WithHint("keep the toolchain in a folder of its own, such as .venv, and give --mount another place, as in SRC:/data")
	}
	if outer, ok := l.binds[l.enclosing(m.Target)]; ok {
		shown := outer.Source + strings.TrimPrefix(m.Target, outer.Target)
		if outer.Writable == m.Writable && sameFileSystem(outer.Source, m.Source) && sameFile(shown, m.Source) {
			return nil
		}
		if _, err := os.Stat(shown); err != nil && !outer.Writable {
			return fault.Refuse("%q cannot be mounted at %q, which does not exist in the read-only %q", m.Source, m.Target, outer.Target).
				WithHint("give --mount another place, as in SRC:/data")
		}
	}
	l.binds[m.Target] = m
	return nil
}

// enclosing returns the nearest mount point above target, or "/".
func (l *layout) enclosing(target string) string {
	for target != "/" {
		target = path.Dir(target)
		if _, bound := l.binds[target]; bound || l.tmpfs[target] != "" {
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

// coverVolume keeps the engine from making a writable volume, which would have no size limit and outlast each job.
// It reports whether that hides what the image has there.
func (l *layout) coverVolume(target string, disk int64) (hidden bool) {
	target = path.Join("/", target)
	if _, bound := l.binds[target]; bound || l.tmpfs[target] != "" {
		return false
	}
	if outer := l.enclosing(target); l.tmpfs[outer] != "" && !strings.HasPrefix(l.tmpfs[outer], "ro,") {
		for dir := target; dir != outer; dir = path.Dir(dir) {
			l.addTmpfs(dir, "755", disk, MaxSnapshotEntries)
		}
		return false
	}
	l.tmpfs[target] = "ro,size=4096,mode=755"
	// Nothing can be mounted in a read-only tmpfs, but one that is root's is as closed to the user.
	if slices.ContainsFunc(l.targets(), func(inner string) bool { return isBelow(inner, target) }) {
		l.tmpfs[target] = "rw,size=4096,mode=755,uid=0"
	}
	return true
}

func (l *layout) targets() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(l.binds)), slices.Collect(maps.Keys(l.tmpfs)))))
}

// checkReadable refuses mounts that the container's user could not use.
// Their parents do not count, since the engine makes its own, unless they are shown by another mount.
func (l *layout) checkReadable(mounts []images.Mount) error {
	for _, m := range mounts {
		if _, err := os.Stat(m.Source); err != nil {
			return fault.Refuse("%q cannot be mounted: %w", m.Source, err)
		}
		for _, name := range []string{m.Source, m.Source + "/bin", m.Source + "/lib"} {
			if err := l.checkAccess(name, 0o4); err != nil {
				return err
			}
		}
		if info, err := os.Stat(m.Source); err == nil && m.Writable && !l.user.may(info, 0o2) {
			return fault.Refuse("%q cannot be written by the sandbox's user (%s)", m.Source, l.user).WithHint("give that user access with chown or chmod, or drop :rw")
		}
		if err := l.checkWayTo(targetOf(m)); err != nil {
			return err
		}
	}
	return l.checkWayTo(l.root)
}

func (l *layout) checkWayTo(target string) error {
	outer, ok := l.binds[l.enclosing(target)]
	for dir := path.Dir(target); ok && dir != outer.Target; dir = path.Dir(dir) {
		if err := l.checkAccess(outer.Source+strings.TrimPrefix(dir, outer.Target), 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) checkAccess(name string, bits fs.FileMode) error {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		bits |= 0o1
	}
	if err == nil && !l.user.may(info, bits) {
		return fault.Refuse("%q cannot be read by the sandbox's user (%s)", name, l.user).
			WithHint("let others read it, as with chmod -R o+rX, or use --image")
	}
	return nil
}

func (u containerUser) String() string { return fmt.Sprintf("%d:%d", u.uid, u.gid) }

// bindMounts returns new values each time, since the client writes into them.
func (l *layout) bindMounts() (mounts []mount.Mount) {
	for _, target := range slices.Sorted(maps.Keys(l.binds)) {
		mounts = append(mounts, mount.Mount{
			Type: mount.TypeBind, Source: l.binds[target].Source, Target: target, ReadOnly: !l.binds[target].Writable,
			// Older engines would leave the file systems below a read-only bind writable.
			BindOptions: &mount.BindOptions{NonRecursive: true},
		})
	}
	return append(mounts, l.coverMounts()...)
}
