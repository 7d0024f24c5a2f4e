package layout

import "mutbox/sandbox"

const (
	// SupervisorMemory is what a container gets for the supervisor itself and a job's report.
	SupervisorMemory = 64 << 20
	// spareToolsBytes leaves room for the bytecode of the tools.
	spareToolsBytes = 16 << 20
)

// HeldMemory adds to a job's memory all else that the kernel charges to the container: the files that jobs write, the
// copy, the supervisor, and the content that it keeps for putting files back.
func HeldMemory(cfg sandbox.Config) int64 {
	return cfg.Limits.Memory + cfg.Limits.Disk + 2*(cfg.Snapshot.Project.Bytes+cfg.Snapshot.Tools.Bytes) + SupervisorMemory
}

// ToolsBytes returns the size of the folder Tools.
func ToolsBytes(cfg sandbox.Config) int64 { return 2*cfg.Snapshot.Tools.Bytes + spareToolsBytes }
