package kube

import (
	"slices"
	"strings"

	"github.com/distribution/reference"

	"mutbox/sandbox/internal/layout"
)

// imageVariables returns the image's own variables, and its PATH, from those of a container.
func imageVariables(env []string) (own []string, searchPath string) {
	return layout.ImageVariables(slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "HOSTNAME" || name == "TERM" || strings.HasPrefix(name, "KUBERNETES_")
	}))
}

func (n *node) imageID() string {
	pod, _ := n.latest()
	id := statusOf(pod, testsContainer).ImageID
	if _, withoutScheme, found := strings.Cut(id, "://"); found {
		return withoutScheme
	}
	return id
}

// pinned names an image by the digest that a node has found for it, so that a tag that moves cannot split a run.
// An image that was loaded into the nodes by hand has no digest that could be pulled.
func pinned(ref, imageID string) string {
	asked, badRef := reference.ParseNormalizedNamed(ref)
	found, badID := reference.ParseNormalizedNamed(imageID)
	if _, hasDigest := found.(reference.Digested); badRef != nil || badID != nil || !hasDigest || asked.Name() != found.Name() {
		return ref
	}
	return imageID
}

// sameImage compares only the IDs that are the hash of an image's content. One image may have several digests of the other kind.
func sameImage(a, b string) bool { return a == b || strings.Contains(a+b, "@") }
