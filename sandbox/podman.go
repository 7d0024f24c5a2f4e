package sandbox

import (
	"regexp"
	"strings"

	"github.com/docker/docker/api/types/container"
)

var dockerOnlyOption = regexp.MustCompile(`,(nr_inodes|uid|gid)=\d+`)

// fitToPodman rewrites what Podman's copy of the API reads otherwise.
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

// closePodmansFolders takes the places where Podman would mount a tmpfs of its own, with no limit.
func (l *layout) closePodmansFolders(disk int64) {
	delete(l.links, containerVarTmp)
	for _, folder := range []string{"/run", containerVarTmp} {
		l.coverVolume(folder, disk)
	}
}
