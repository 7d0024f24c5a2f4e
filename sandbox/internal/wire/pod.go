package wire

import "time"

// The arguments with which the supervisor's program takes each of its roles in a Kubernetes pod.
//
// An exec cannot reach the streams of a container's first process, and a test could kill or inspect any other process
// there. So a pod has a second container, the link, in which an exec relays its streams to the supervisor.
const (
	// PodTests is the supervisor itself, with a socket from PodRelay in place of its standard streams.
	PodTests = "pod-tests"
	// PodLink is the link's first process. It ends when PodRelay or PodListen does, and with it the pod.
	PodLink = "pod-link"
	// PodRelay writes a Greeting as one line of JSON, and then joins its streams to the supervisor.
	PodRelay = "pod-relay"
	// PodListen writes an empty line, and then accepts connections on WitnessPort until its input ends.
	PodListen = "pod-listen"
	// PodDial takes an IP address and a duration, and prints Reached or Blocked for that address's WitnessPort.
	PodDial = "pod-dial"
)

// The answers of PodDial.
const (
	Reached = "reached"
	Blocked = "blocked"
)

const (
	// WitnessPort is the port of the pod with which mutbox tests a network policy.
	WitnessPort = 7357
	// PodPatience is how long a container waits for the host before it ends.
	PodPatience = 5 * time.Minute
)

// A Greeting describes the place where a pod has started.
type Greeting struct {
	// Env holds the container's variables.
	Env []string
	// Effort is the CPU time that the node takes for a fixed piece of work.
	Effort time.Duration
}

// A Pod holds what a supervisor must know in a pod, and in no other container.
type Pod struct {
	// Volume is the writable folder that holds the root.
	Volume string
	// NodeFile is a file on the node's disk that the kubelet lets every container write.
	NodeFile string
	// Memory is what the whole container may hold. Its cgroup allows more, because under cgroup v2 the kernel would
	// kill the supervisor too, and nobody could tell whose memory had run out.
	Memory int64
}
