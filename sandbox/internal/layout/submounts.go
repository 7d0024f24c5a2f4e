package layout

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"

	"mutbox/images"
)

// CoverMountsBelow is for an engine in a user namespace. The kernel lets it bind a folder that has mounts below it,
// as WSL 2's /usr has, only together with them. This hides each such mount, which might be writable or hold sockets,
// and returns the targets of the binds that must be recursive.
func (l *Layout) CoverMountsBelow(disk int64) (recursive []string, err error) {
	mounts, err := mountinfo.GetMounts(nil)
	points := make([]string, len(mounts))
	for i, m := range mounts {
		points[i] = m.Mountpoint
	}
	return l.coverPoints(points, disk), err
}

func (l *Layout) coverPoints(points []string, disk int64) (recursive []string) {
	// An outer mount comes first, and its cover hides those inside it.
	slices.Sort(points)
	for _, target := range slices.Sorted(maps.Keys(l.Binds)) {
		source, err := filepath.EvalSymlinks(l.Binds[target].Source)
		for _, point := range points {
			if err == nil && isBelow(point, source) {
				recursive = append(recursive, target)
				l.coverPoint(point, target+strings.TrimPrefix(point, source), target, disk)
			}
		}
	}
	return slices.Compact(recursive)
}

// coverPoint hides a mount point of the host, which the bind at outer would show at target.
func (l *Layout) coverPoint(point, target, outer string, disk int64) {
	_, bound := l.Binds[target]
	// What we cannot reach, the container's user cannot either.
	info, err := os.Lstat(point)
	switch {
	case err != nil || bound || l.Enclosing(target) != outer:
	case info.IsDir():
		l.CoverVolume(target, disk)
	default:
		l.Binds[target] = images.Mount{Source: os.DevNull, Target: target}
	}
}
