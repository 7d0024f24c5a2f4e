package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mutbox/internal/paths"
	"mutbox/sandbox"
)

// mirroredFolder returns the folder of this machine that a private copy stands for. It holds the project, its
// neighbours and the user's mounts, so that a relative path leads to the same files as in a container.
func mirroredFolder(cfg sandbox.Config) string {
	top := filepath.Dir(cfg.Root)
	for _, mount := range slices.Concat(cfg.Neighbours, cfg.Mounts) {
		for filepath.IsAbs(mount.Target) && !paths.Within(mount.Target, top) {
			top = filepath.Dir(top)
		}
	}
	return top
}

// inCopy returns where a path of the mirrored folder stands in a box's folder.
func inCopy(cfg sandbox.Config, folder, name string) (string, bool) {
	below, ok := paths.Inside(mirroredFolder(cfg), name)
	return filepath.Join(folder, "copy", below), ok
}

// surround puts around the project's place what a container would have mounted there. Neighbours are copied, because
// a program that resolves a symlink to one could not find its way back to the project.
func surround(cfg sandbox.Config, folder string) error {
	for _, neighbour := range cfg.Neighbours {
		place, _ := inCopy(cfg, folder, neighbour.Target) // the mirrored folder holds each
		if err := copyTo(place, neighbour.Source); err != nil {
			return err
		}
	}
	root, _ := inCopy(cfg, folder, cfg.Root)
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	box, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer box.Close()
	for i, mount := range slices.Concat(cfg.Mounts, cfg.Environment.Mounts) {
		isUsers := i < len(cfg.Mounts)
		if place, ok := inCopy(cfg, ".", mount.Target); ok && (isUsers || !paths.Within(cfg.Root, mount.Target)) {
			link(box, place, mount.Source, mount.Target, cfg.Root)
		}
	}
	return nil
}

// link makes a symlink for a mount, or one for each of its entries if it holds the project. It fails only where an
// earlier link already leads, and box keeps it from writing through that.
func link(box *os.Root, place, source, target, project string) {
	switch {
	case paths.Within(target, project):
	case paths.Within(project, target):
		entries, _ := os.ReadDir(source)
		for _, entry := range entries {
			name := entry.Name()
			link(box, filepath.Join(place, name), filepath.Join(source, name), filepath.Join(target, name), project)
		}
	default:
		_ = box.Remove(place) // a neighbour has an empty mount point there
		_ = errors.Join(box.MkdirAll(filepath.Dir(place), 0o755), box.Symlink(source, place))
	}
}

func copyTo(place, source string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	} else if info.IsDir() {
		return os.CopyFS(place, os.DirFS(source))
	}
	content, err := os.ReadFile(source)
	return errors.Join(err, os.MkdirAll(filepath.Dir(place), 0o755), os.WriteFile(place, content, info.Mode()&fs.ModePerm))
}
