package config

import (
	"os"
	"path/filepath"
	"strings"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

// absolute reads name as a shell in the folder base would.
func absolute(base, name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(base, name)
}

func (l *loader) projectPath(name string) (string, error) {
	path := absolute(l.base, name)
	relative, ok := paths.Inside(l.config.Root, paths.Resolve(path))
	if !ok {
		return "", fault.Refuse("%s is outside the project, %s", name, l.config.Root).WithHint("name another project with -C DIR")
	}
	if _, err := os.Stat(path); err != nil {
		refusal := fault.Refuse("%s: %w", name, fault.Cause(err))
		if strings.ContainsAny(name, "*?[{") {
			return "", refusal.WithHint("a glob goes after --mutate")
		}
		return "", refusal.WithHint("paths start from %s", l.base)
	}
	return relative, nil
}

func (l *loader) packageFolder(name string) (string, error) {
	relative, err := l.projectPath(name)
	if err != nil || relative == "." {
		return "", err
	}
	if info, err := os.Stat(filepath.Join(l.config.Root, relative)); err != nil || !info.IsDir() {
		return "", fault.Refuse("%s is not a folder", name)
	}
	return relative, nil
}

// interpreter makes a path absolute, but leaves a bare name to be looked up. It keeps symlinks, since a virtual
// environment's python is one.
func (l *loader) interpreter(name string) (string, error) {
	path := absolute(l.base, name)
	if holds(path, "pyvenv.cfg") || strings.Contains(name, "/") {
		return path, nil
	}
	return name, nil
}

func (l *loader) mount(text string) (images.Mount, error) {
	parts := strings.Split(text, ":")
	var mount images.Mount
	if mode := parts[len(parts)-1]; len(parts) > 1 && (mode == "rw" || mode == "ro") {
		mount.Writable, parts = mode == "rw", parts[:len(parts)-1]
	}
	if len(parts) > 2 || parts[0] == "" {
		return mount, fault.Refuse("%q is not SRC[:DST][:rw]", text)
	}
	mount.Source = absolute(l.base, parts[0])
	mount.Target = mount.Source
	if len(parts) == 2 {
		mount.Target = filepath.Clean(parts[1])
	}
	if !filepath.IsAbs(mount.Target) || mount.Target == "/" {
		return mount, fault.Refuse("%q needs a target that is an absolute path below /", text)
	}
	if _, err := os.Stat(mount.Source); err != nil {
		return mount, fault.Refuse("%s: %w", parts[0], fault.Cause(err))
	}
	return mount, nil
}
