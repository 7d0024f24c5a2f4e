// Package images describes what a container holds besides the project: this machine's toolchain mounted on an almost
// empty image (the skeleton), dependencies installed by a recipe, or the user's own image.
package images

// A Mount shows a file or folder of the host inside a container.
type Mount struct {
	Source, Target string
	Writable       bool
}

// An Environment is everything in a container but the project.
type Environment struct {
	// Image is the user's image. Empty means the skeleton, which has only what is mounted.
	Image string
	// Mounts hold the toolchain and the dependencies, read-only. They may lie inside the project.
	Mounts []Mount
	// Links are symlinks, each at its Target, to files among the mounts. A program finds its library by following them.
	Links []Mount
	// Setup is a command that each box runs once in its copy of the project. What it writes stays.
	Setup []string
}
