package docker

import (
	"fmt"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

// limitNames are the limits that an engine may fail to apply.
var limitNames = []string{"memory", "pids", "swap"}

func limitsThat(are func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(limitNames), func(name string) bool { return !are(name) })
}

// unenforcedLimits names the limits that the engine says it lacks.
func (e *engine) unenforcedLimits() []string {
	// Podman looks for a file of cgroup v1 even under v2. Each box's own cgroup shows the truth.
	mistakesSwap := e.isPodman && e.system.CgroupVersion == "2"
	has := map[string]bool{"memory": e.system.MemoryLimit, "pids": e.system.PidsLimit, "swap": e.system.SwapLimit || mistakesSwap}
	// Rootless Docker with no cgroup driver strips every limit without a word.
	return limitsThat(func(name string) bool { return !has[name] || e.system.CgroupDriver == "none" })
}

// warnedLimits names the limits of which the engine warned when it made a container.
func warnedLimits(warnings []string) []string {
	text := strings.ToLower(strings.Join(warnings, "\n"))
	return limitsThat(func(name string) bool { return strings.Contains(text, name+" limit") })
}

// A cgroup is what a supervisor has found out about its container.
type cgroup interface {
	Enforced() sandbox.Limits
	LimitsSwap() bool
}

// droppedLimits names the limits that an engine took and did not apply. Another runtime may hide the cgroup from
// the supervisor, so what that found counts only under the default one.
func (r *containerRun) droppedLimits(warnings []string, found cgroup) []string {
	has := map[string]bool{"memory": found.Enforced().Memory > 0, "pids": found.Enforced().Pids > 0, "swap": found.LimitsSwap()}
	return limitsThat(func(name string) bool {
		return r.cfg.Runtime == "" && !has[name] || slices.Contains(warnedLimits(warnings), name)
	})
}

// unenforced gives a notice for each limit that does not hold. A strict run gets a refusal instead.
func (r *containerRun) unenforced(limits ...string) error {
	for _, limit := range limits {
		const remedy = "give the engine that cgroup controller; rootless Docker needs cgroup v2 with systemd"
		if r.cfg.Strict {
			return fault.Refuse("the engine cannot enforce the %s limit, which --untrusted needs", limit).WithHint(remedy)
		}
		r.cfg.Notice(fmt.Sprintf("the engine cannot enforce the %s limit; %s", limit, remedy))
	}
	return nil
}
