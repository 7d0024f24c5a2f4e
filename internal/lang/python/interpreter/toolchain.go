package interpreter

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/paths"
)

// maxHops is the kernel's own limit on a chain of symlinks.
const maxHops = 40

var (
	// systemFolders are in every host environment already.
	systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"}
	// kernelFolders mean something else to each process, the engine included.
	kernelFolders = []string{"/proc", "/sys", "/dev"}

	// prefixParts are what an installation or environment needs to run; prefixRecords are harmless beside them.
	prefixParts   = []string{"bin", "lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg"}
	prefixRecords = []string{".gitignore", ".lock", "CACHEDIR.TAG", "BUILD", "conda-meta", "man"}

	pythonFolderName = regexp.MustCompile(`(?i)^\d+\.\d+|(python|pypy|py)[-_@]?\d|^python$`)
)

// inSystem is false for a project in /usr/src, since its copy hides what the system's mount has there.
func (d *detector) inSystem(name string) bool {
	return paths.WithinAny(name, systemFolders) && !d.inProject(name)
}

func (d *detector) mount(names ...string) {
	for _, name := range names {
		if !d.inSystem(name) && !paths.WithinAny(name, kernelFolders) {
			d.setup.Mounts = append(d.setup.Mounts, name)
		}
	}
}

func (d *detector) mountInterpreter(found *interpreter) {
	parts := d.partsOf(found.base)
	d.mount(parts...)
	if found.venv == "" {
		return
	}
	if d.inProject(found.venv) && found.venv != d.tree.Root {
		d.mount(found.venv)
	} else {
		d.mount(wholeOrParts(found.venv)...)
	}
	for _, start := range append([]string{found.program}, homePrograms(found.venv)...) {
		for _, hop := range hops(start) {
			d.mountHop(hop, found.base, parts)
		}
	}
}

// partsOf returns what to mount of an installation: little more than its program and library if it shares its prefix.
func (d *detector) partsOf(base *installation) []string {
	for _, store := range lang.PackageStores {
		if paths.Within(base.prefix, store) {
			return []string{store}
		}
	}
	ownsPrefix := pythonFolderName.MatchString(filepath.Base(base.prefix)) || isDir(filepath.Join(base.prefix, "conda-meta"))
	if ownsPrefix && !d.holdsHome(base.prefix) && !paths.Within(d.tree.Root, base.prefix) {
		return wholeOrParts(base.prefix)
	}
	parts := []string{base.program, base.library}
	for _, name := range matching(filepath.Dir(base.program), "py*") {
		if resolve(name) == base.program {
			parts = append(parts, name)
		}
	}
	for _, lib := range []string{"lib", "lib64"} {
		// Some systems keep the built modules under the other of the two names.
		for _, pattern := range []string{"libpython" + base.version + "*.so*", filepath.Base(base.library)} {
			for _, name := range matching(filepath.Join(base.prefix, lib), pattern) {
				if staysInLibrary(name, base.prefix) {
					parts = append(parts, name)
				}
			}
		}
	}
	return parts
}

func staysInLibrary(name, prefix string) bool {
	dir := filepath.Dir(resolve(name))
	return dir == filepath.Join(prefix, "lib") || dir == filepath.Join(prefix, "lib64")
}

// wholeOrParts returns a prefix as one mount if it holds nothing else, and otherwise its parts.
func wholeOrParts(prefix string) []string {
	var parts []string
	whole := true
	for _, name := range matching(prefix, "*") {
		switch base, target := filepath.Base(name), resolve(name); {
		case !slices.Contains(prefixParts, base):
			whole = whole && slices.Contains(prefixRecords, base)
		case target == name || base == "lib64" && target == filepath.Join(prefix, "lib"):
			parts = append(parts, name)
		}
	}
	if whole {
		return []string{prefix}
	}
	return parts
}

// hops lists each spelling of a program on the way along its symlinks.
func hops(name string) []string {
	chain := []string{name}
	for range maxHops {
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		name = absolute(resolve(filepath.Dir(name)), target)
		chain = append(chain, name)
	}
	return chain
}

// mountHop makes one spelling of the base program work. It adds other names for the checked parts, and never new content.
func (d *detector) mountHop(hop string, base *installation, parts []string) {
	if resolve(hop) != base.program || d.inProject(hop) || paths.WithinAny(hop, d.setup.Mounts) {
		return
	}
	alias := filepath.Dir(filepath.Dir(hop))
	if resolve(alias) == base.prefix {
		for _, part := range parts {
			if below, err := filepath.Rel(base.prefix, part); err == nil && filepath.IsLocal(below) {
				d.mount(filepath.Join(alias, below))
			}
		}
	}
	d.mount(hop)
}
