package sandbox

import (
	"context"
	"errors"
	"io"
	"time"

	"mutbox/images"
	"mutbox/internal/fault"
)

// A Kind is one choice of --sandbox. Each back end's folder declares one, and package backends lists them.
type Kind struct {
	Name string
	Traits
	// Auto reports whether --sandbox auto should take this back end here. If it is nil, auto never does.
	Auto    func() bool
	Connect func(context.Context) (Backend, error)
	// ConnectTo stands in the place of Connect for a Remote back end.
	ConnectTo func(context.Context, Cluster) (Backend, error)
}

// A Cluster says where a Remote back end runs its boxes. An empty Kubeconfig, Context or Namespace means kubectl's default.
type Cluster struct {
	Kubeconfig, Context, Namespace string
	// PodTemplate is the YAML of the user's additions to each pod.
	PodTemplate []byte
	// LoaderImage, if set, receives the supervisor for an image that has no shell.
	LoaderImage string
	// PodTimeout is how long a pod may take to start.
	PodTimeout time.Duration
}

// Traits are what a back end can do on every machine, so options are checked against them before it is connected.
type Traits uint

const (
	// Confines means that the tests run on Linux and cannot change this machine. Without it, they are plain
	// processes that have this machine's system and all its files.
	Confines Traits = 1 << iota
	// Isolated means that a box is a security boundary. --untrusted needs that, and only then may a project's own
	// file choose the back end.
	Isolated
	// RunsImages means that boxes are containers, which can be given an image, a runtime and a named network.
	RunsImages
	// BuildsImages means that the back end is an ImageBuilder.
	BuildsImages
	// Remote means that boxes run on shared machines, and always in the user's image. One may be slow to come, or never come.
	Remote
)

// Has reports whether t includes all the wanted traits.
func (t Traits) Has(wanted Traits) bool { return t&wanted == wanted }

// A Backend is a place where boxes run. All it has to do is start a supervisor there and reach its standard streams.
type Backend interface {
	Info() Info
	// Prepare makes what the boxes of one run share, and starts none. Callers use the function Prepare, which first
	// fills in the defaults and refuses what the back end's traits rule out.
	Prepare(context.Context, Config) (Launcher, error)
	// Close drops the connection. The back end's sandboxes must be closed first.
	Close() error
}

// Info describes a connected back end.
type Info struct {
	Traits
	// ID is part of the cache key. It tells apart all back ends, and modes of one, that could give different verdicts.
	ID string
	// Title and Version name the back end in messages.
	Title, Version string
	// CPUs and Memory, in bytes, are what all boxes have between them, or may take by default. Memory is zero if it is unknown.
	CPUs   int
	Memory int64
	// SeesHostFiles is true if boxes can mount this machine's files and run its programs.
	SeesHostFiles bool
	// SharesLoopback is true if confined boxes could take each other's ports.
	SharesLoopback bool
	// Unenforced names the limits that do not hold: "memory", "swap", "pids" or "disk". UnenforcedHint says what would help.
	Unenforced     []string
	UnenforcedHint string
	// LoginFiles are the files on this machine that hold the logins for a Remote back end. No snapshot may have them.
	LoginFiles []string
}

// A Launcher starts the boxes of one run.
type Launcher struct {
	// Start starts a supervisor and hands it to OpenBox. It may be called concurrently. If it fails, it leaves nothing behind.
	Start func(context.Context) (*Box, error)
	// Finish, unless nil, is called after the run's last box is closed.
	Finish func()
	// ImageEnv holds the variables that the user's image sets, except PATH and those that the supervisor owns.
	// Programs in the image expect them, so they belong at the front of a job's Env.
	ImageEnv []string
	// ImageID changes when the name of the user's image comes to mean another image. It is empty if there is none.
	ImageID string
}

// An ImageBuilder is a back end that builds and stores images.
type ImageBuilder interface {
	// Environment returns the name of the image for a recipe, and builds the image if it is missing.
	Environment(context.Context, Build) (string, error)
	// Images lists the images that mutbox has made, the newest first.
	Images(context.Context) ([]Stored, error)
	// Push sends an image to a registry as ref, and returns a name that will always mean this very image.
	Push(ctx context.Context, image, ref string) (pinned string, err error)
}

// An Examiner is a back end that has checks of its own for mutbox doctor.
type Examiner interface {
	Examine(context.Context, Config) []Check
}

// A Check is one thing that an Examiner has looked at. Detail describes it if there is no Problem.
type Check struct {
	Subject, Detail string
	Problem         error
}

// A Build says how to make an environment's image.
type Build struct {
	Recipe images.Recipe
	Access images.Access
	// Owner names the project and its suite. Only the last few environments of each owner are kept.
	Owner string
	// Network is empty for the back end's default.
	Network, Runtime string
	Limits           Limits
	Timeout          time.Duration
	// Strict refuses a back end that cannot enforce the limits.
	Strict bool
	// Begin is called before anything is pulled or installed. It returns where the output goes, or an error to stop the build.
	Begin func(pulls bool) (io.Writer, error)
}

// ErrInstall is wrapped by the error of an installation that ran and failed.
var ErrInstall = errors.New("the installation failed")

// ErrCannotConfine is wrapped by the error of connecting to the built-in sandbox on a machine that does not allow it.
var ErrCannotConfine = errors.New("the built-in sandbox cannot confine the tests on this machine")

// A Stored is an image or a snapshot that mutbox keeps between runs.
type Stored struct {
	// Kind is "environment", "derived", "host" or "snapshot".
	Kind, Name string
	// Environment names the built environment that an image is, or is derived from.
	Environment string
	Created     time.Time
	// Size includes the layers that an image shares with others.
	Size int64
	// Remove reports false for an image that a container still uses.
	Remove func(context.Context) (removed bool, err error)
}

// NeedsImage refuses to run on a Remote back end with no image.
func NeedsImage() error {
	return fault.Refuse("pods cannot borrow this machine's toolchain, so they need --image").
		WithHint("name an image that has the project's dependencies, or make one with mutbox image build --push REF")
}

// NeedsDocker refuses an option that the chosen back end cannot serve.
func NeedsDocker(option string) error {
	return fault.Refuse("%s needs Docker, and the tests would run without it", option).WithHint("start a Docker engine and pass --sandbox docker")
}
