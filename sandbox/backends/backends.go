// Package backends holds the one list of back ends. The choices of --sandbox and the rules on them come from it.
package backends

import (
	"context"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/builtin"
	"mutbox/sandbox/internal/docker"
	"mutbox/sandbox/internal/kube"
	"mutbox/sandbox/internal/process"
)

// all is in order of preference.
var all = []sandbox.Kind{
	docker.Kind,
	kube.Kind,
	builtin.Kind,
	process.Kind,
}

// Auto is the choice of --sandbox that takes the first back end that offers itself on this machine.
const Auto = "auto"

// Choices returns the values of --sandbox.
func Choices() []string { return append([]string{Auto}, With(0)...) }

// With names the back ends that have all of these traits, the preferred one first.
func With(traits sandbox.Traits) (names []string) {
	for _, kind := range all {
		if kind.Has(traits) {
			names = append(names, kind.Name)
		}
	}
	return names
}

// Without names the back ends that lack any of these traits.
func Without(traits sandbox.Traits) []string {
	return slices.DeleteFunc(With(0), func(name string) bool { return slices.Contains(With(traits), name) })
}

// Connect returns the back end that a value of --sandbox stands for. Only a Remote one uses the cluster.
func Connect(ctx context.Context, choice string, cluster sandbox.Cluster) (sandbox.Backend, error) {
	kind, err := find(choice)
	if err != nil {
		return nil, err
	}
	if kind.Has(sandbox.Remote) {
		return kind.ConnectTo(ctx, cluster)
	}
	return kind.Connect(ctx)
}

func find(choice string) (sandbox.Kind, error) {
	for _, kind := range all {
		if kind.Name == choice || choice == Auto && kind.Auto != nil && kind.Auto() {
			return kind, nil
		}
	}
	return sandbox.Kind{}, fault.Refuse("there is no sandbox %q", choice).WithHint("choose one of %s", strings.Join(Choices(), ", "))
}

// WithStored calls use with the back end's images and this user's snapshots, the newest first.
// A back end that stores no images is not connected, so this works even where it could start no box.
func WithStored(ctx context.Context, choice string, use func([]sandbox.Stored) error) error {
	kind, err := find(choice)
	if err != nil {
		return err
	}
	var stored []sandbox.Stored
	if kind.Has(sandbox.BuildsImages) {
		backend, err := kind.Connect(ctx)
		if err != nil {
			return err
		}
		defer backend.Close()
		if stored, err = backend.(sandbox.ImageBuilder).Images(ctx); err != nil {
			return err
		}
	}
	stored = append(stored, sandbox.StoredSnapshots()...)
	slices.SortStableFunc(stored, func(a, b sandbox.Stored) int { return b.Created.Compare(a.Created) })
	return use(stored)
}
