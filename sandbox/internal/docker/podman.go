package docker

import (
	"regexp"
	"strings"

	"github.com/docker/docker/api/types/container"

	"mutbox/sandbox/internal/layout"
)

var dockerOnlyOption = regexp.MustCompile(`,(nr_inodes|uid|gid)=\d+`)

// fitToPodman rewrites the settings that Podman understands differently from Docker.
func fitToPodman(host *container.HostConfig) {
	// One limit would replace all that its configuration sets, and the supervisor turns core files off anyway.
	host.Ulimits = nil
	for target, options := range host.Tmpfs {
		// It knows no owner but the container's user, and would copy in what a mount hides.
		if strings.Contains(options, ",gid=") {
			options += ",U"
		}
		host.Tmpfs[target] = dockerOnlyOption.ReplaceAllString(options, "") + ",notmpcopyup"
	}
}

// closePodmansFolders covers the places where Podman would mount a tmpfs of its own, with no limit.
func closePodmansFolders(l *layout.Layout, disk int64) {
	delete(l.Links, layout.VarTmp)
	for _, folder := range []string{"/run", layout.VarTmp} {
		l.CoverVolume(folder, disk)
	}
}
