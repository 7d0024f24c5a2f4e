package wire

// The arguments of a supervisor of the built-in sandbox. Without one, it serves at once.
const (
	// EnterRoom builds the Room that comes as JSON on RoomDescriptor, and then serves in it.
	EnterRoom = "enter-room"
	// TryRoom builds it and exits, to show whether this machine allows that.
	TryRoom = "try-room"
	// TryFence does the same for a Fence.
	TryFence = "try-fence"
)

// RoomDescriptor is the first after the standard streams.
const RoomDescriptor = 3

// A Room is the whole file system of a box in namespaces.
type Room struct {
	// Skeleton is a tar of the root's own files and symlinks.
	Skeleton []byte
	// Space is that of the root, which all plain folders share.
	Space Space
	// Places are sorted, so that each comes after those that hold it.
	Places []Place
	// Supervisor is where the supervisor itself is among the places.
	Supervisor string
	// OwnNetwork says that the box has a network namespace, whose loopback must be brought up.
	OwnNetwork bool
}

// Space is what a file system in memory may hold.
type Space struct{ Bytes, Files int64 }

// A Place is the host's Source, or else a file system in memory if it has Space, or else a plain, writable folder.
type Place struct {
	Target, Source string
	Writable       bool
	Space          Space
}

// A Fence confines the jobs of a box that sees the machine's own file system and network.
type Fence struct {
	// SharedMemory is the folder that stands in for /dev/shm.
	SharedMemory string
	// Writable are the paths that jobs may change besides the box's own, and Shared those whose sockets they may reach.
	Writable, Shared []string
	// OpenNetwork lets jobs reach every address.
	OpenNetwork bool
}
