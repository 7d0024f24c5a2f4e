package kube

import (
	"cmp"
	"fmt"
	"maps"
	"path"

	corev1 "k8s.io/api/core/v1"
	quantity "k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
	"mutbox/sandbox/internal/wire"
)

// The containers of a pod. Package wire says why the tests need a link. The loader is there only with --loader-image.
const (
	testsContainer  = "tests"
	linkContainer   = "link"
	loaderContainer = "loader"
)

// The labels of what a run makes: its random id, what an object is for, and the name of a pod's Job.
const (
	runLabel  = "mutbox.run"
	roleLabel = "mutbox.role"
	jobLabel  = "mutbox.job"
)

// A role says what a Job is for.
type role string

const (
	boxRole role = "box"
	// network.go explains these two.
	witnessRole role = "witness"
	anchorRole  role = "anchor"
)

const (
	programFolder = "/.mutbox/bin"
	program       = programFolder + "/supervisor"
	// delivered appears once the program is whole.
	delivered = programFolder + "/delivered"
	// projectVolume holds the copy. At the project's own path, it could lie in a folder that the image keeps closed.
	projectVolume = "/mutbox"

	// memoryHeadroom is what a job can still take between passing its limit and being stopped. See wire.Pod.
	memoryHeadroom = 256 << 20
)

// awaitProgram is the shell code that waits for the program, and then runs its arguments.
var awaitProgram = fmt.Sprintf(`n=0; until [ -e %s ]; do n=$((n + 1)); [ $n -le %d ] && sleep 0.1 || exit 1; done; exec "$@"`,
	delivered, 10*int(wire.PodPatience.Seconds()))

// A placement is what all pods of a run must share with its first, if their verdicts are to agree.
type placement struct {
	image string
	// architecture is empty until the first pod has started.
	architecture string
}

func setupOf(cfg sandbox.Config, searchPath string) wire.Setup {
	return wire.Setup{
		Container: true, Root: path.Join(projectVolume, path.Base(cfg.Root)), Path: searchPath,
		Tools: layout.Tools, Cache: layout.Cache, Home: layout.Home, Tmp: "/tmp",
		Pod: &wire.Pod{Volume: projectVolume, NodeFile: corev1.TerminationMessagePathDefault, Memory: layout.HeldMemory(cfg)},
	}
}

func (r *run) labels(of role) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, r.template.Metadata.Labels)
	labels[runLabel], labels[roleLabel] = r.id, string(of)
	return labels
}

// podSpec meets the restricted Pod Security Standard. It holds nothing of the project and no variable.
func (r *run) podSpec(job string, of role, at placement) corev1.PodTemplateSpec {
	user := r.template.Spec
	spec := corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever, TerminationGracePeriodSeconds: new(int64(1)),
		AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			RunAsUser: cmp.Or(user.SecurityContext.RunAsUser, new(int64(layout.Nobody))), RunAsGroup: cmp.Or(user.SecurityContext.RunAsGroup, new(int64(0))),
		},
		NodeSelector: map[string]string{corev1.LabelOSStable: "linux"}, Affinity: user.Affinity, Tolerations: user.Tolerations,
		TopologySpreadConstraints: user.TopologySpreadConstraints, PriorityClassName: user.PriorityClassName, SchedulerName: user.SchedulerName,
		ServiceAccountName: user.ServiceAccountName, ImagePullSecrets: user.ImagePullSecrets,
		Volumes:    []corev1.Volume{memoryVolume("program", 16<<20)},
		Containers: []corev1.Container{r.container(linkContainer, at.image, program, wire.PodLink)},
	}
	maps.Copy(spec.NodeSelector, user.NodeSelector)
	if at.architecture != "" {
		spec.NodeSelector[corev1.LabelArchStable] = at.architecture
	}
	if class := r.runtimeClass(); class != "" {
		spec.RuntimeClassName = &class
	}
	if r.options.LoaderImage != "" {
		spec.InitContainers = []corev1.Container{r.container(loaderContainer, r.options.LoaderImage)}
	}
	if r.cfg.Network == noNetwork {
		// A query then fails at once, where a dropped one would use up a test's time.
		spec.DNSPolicy, spec.DNSConfig = corev1.DNSNone, &corev1.PodDNSConfig{Nameservers: []string{"127.0.0.1"}}
	}
	if of == boxRole {
		r.addTests(&spec, at.image)
	}
	labels := r.labels(of)
	labels[jobLabel] = job
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: r.template.Metadata.Annotations}, Spec: spec}
}

func (r *run) runtimeClass() string { return cmp.Or(r.cfg.Runtime, r.template.Spec.RuntimeClassName) }

// container returns a small container whose command starts once the program is there.
func (r *run) container(name, image string, command ...string) corev1.Container {
	if r.options.LoaderImage == "" || name == loaderContainer {
		command = append([]string{"sh", "-c", awaitProgram, "sh"}, command...)
	}
	return corev1.Container{
		Name: name, Image: image, Command: command, WorkingDir: "/", ImagePullPolicy: r.template.tests().ImagePullPolicy,
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		VolumeMounts:             []corev1.VolumeMount{{Name: "program", MountPath: programFolder, ReadOnly: name == testsContainer}},
		Resources:                corev1.ResourceRequirements{Requests: resources("10m", 64<<20), Limits: resources("1", 64<<20)},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func (r *run) addTests(spec *corev1.PodSpec, image string) {
	tests, disk := r.container(testsContainer, image, program, wire.PodTests), r.cfg.Limits.Disk
	for _, place := range []struct {
		volume string
		size   int64
		paths  []string
	}{
		{"project", disk, []string{projectVolume}}, {"tmp", disk, []string{"/tmp", layout.VarTmp}}, {"shm", disk, []string{layout.Shm}},
		{"home", disk, []string{layout.Home}}, {"cache", disk, []string{layout.Cache}},
		{"tools", layout.ToolsBytes(r.cfg), []string{layout.Tools}},
	} {
		spec.Volumes = append(spec.Volumes, memoryVolume(place.volume, place.size))
		for _, at := range place.paths {
			tests.VolumeMounts = append(tests.VolumeMounts, corev1.VolumeMount{Name: place.volume, MountPath: at})
		}
	}
	memory, user := layout.HeldMemory(r.cfg)+memoryHeadroom, r.template.tests().Resources
	requests, limits := resources("1", memory), resources("2", memory)
	maps.Copy(requests, user.Requests)
	maps.Copy(limits, user.Limits)
	// A template that sets only one of the two must not put the request above the limit.
	if _, limited := user.Limits[corev1.ResourceCPU]; requests.Cpu().Cmp(*limits.Cpu()) > 0 && limited {
		requests[corev1.ResourceCPU] = *limits.Cpu()
	} else if requests.Cpu().Cmp(*limits.Cpu()) > 0 {
		limits[corev1.ResourceCPU] = *requests.Cpu()
	}
	tests.Resources = corev1.ResourceRequirements{Requests: requests, Limits: limits}
	spec.Containers = append(spec.Containers, tests)
}

func resources(cpu string, memory int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: quantity.MustParse(cpu), corev1.ResourceMemory: *mebibytes(memory)}
}

// mebibytes rounds up.
func mebibytes(bytes int64) *quantity.Quantity {
	return quantity.NewQuantity((bytes+1<<20-1)>>20<<20, quantity.BinarySI)
}

// memoryVolume is a tmpfs, the only kind of volume whose size is a hard limit.
func memoryVolume(name string, size int64) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: mebibytes(size)},
	}}
}
