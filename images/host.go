package images

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

// systemFolders hold the host's programs and libraries. All but the first are symlinks on most systems.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}

// systemSettings are the parts of /etc that programs need and that hold no credentials.
var systemSettings = []string{
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/services", "/etc/protocols", "/etc/mime.types",
	"/etc/ssl/certs", "/etc/localtime", "/etc/os-release", "/etc/fonts",
	// Where Fedora and Arch keep the files that /etc/ssl/certs links to.
	"/etc/pki/ca-trust/extracted", "/etc/ca-certificates/extracted",
}

// sealedTrees hold settings, sockets and devices: nothing in them is a toolchain.
var sealedTrees = []string{"/boot", "/dev", "/etc", "/proc", "/run", "/sys", "/var/run", "/var/lib/docker", "/var/log", "/var/mail", "/var/spool"}

// sharedFolders may have a toolchain somewhere below them, among much else.
var sharedFolders = []string{"/home", "/media", "/mnt", "/opt", "/root", "/srv", "/tmp", "/Users", "/var/cache", "/var/home", "/var/lib", "/var/tmp"}

// homeParents hold one home folder per user.
var homeParents = []string{"/home", "/var/home", "/Users"}

// In a home folder, these hold credentials at any depth.
var sealedInHome = []string{".aws", ".azure", ".config/gcloud", ".config/gh", ".docker", ".gnupg", ".kube", ".local/share/keyrings", ".password-store", ".ssh"}

// In a home folder, these hold credentials beside toolchains.
var sharedInHome = []string{".cache", ".cargo", ".conda", ".config", ".gem", ".gradle", ".local/share", ".m2", ".npm"}

// Host returns the environment that has the host's system folders and these toolchain folders, each at its own path.
// The project can influence that list, so a folder that holds more than a toolchain is refused.
func Host(toolchain []string) (Environment, error) {
	homes := homeFolders()
	var mounts, links []Mount
	for _, name := range slices.Concat(systemFolders, systemSettings) {
		source, err := filepath.EvalSymlinks(name)
		if err == nil && systemLink(name) == "" {
			mounts = append(mounts, Mount{Source: source, Target: name})
		}
	}
	for _, name := range toolchain {
		if !filepath.IsAbs(name) {
			return Environment{}, fault.Refuse("the toolchain folder %q is not an absolute path", name)
		}
		name = filepath.Clean(name)
		source, err := filepath.EvalSymlinks(name)
		if err != nil {
			return Environment{}, fault.Refuse("the toolchain folder %q cannot be read: %w", name, err)
		}
		for _, path := range []string{source, name} {
			if reason := whyPrivate(path, homes); reason != "" {
				return Environment{}, fault.Refuse("the toolchain would bring %q into the sandbox, which is %s", path, reason).
					WithHint("choose an interpreter in a folder of its own with --python, or use --image; --mount shares a folder on purpose")
			}
		}
		info, err := os.Stat(source)
		if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return Environment{}, fault.Refuse("the toolchain folder %q is neither a folder nor a regular file", name)
		}
		// Programs name the folder in both ways: a virtual environment by the link, its interpreter by the real path.
		mounts = append(mounts, Mount{Source: source, Target: source})
		if alias := (Mount{Source: source, Target: name}); info.IsDir() || name == source {
			mounts = append(mounts, alias)
		} else {
			links = append(links, alias)
		}
	}
	return Environment{Mounts: distinct(mounts), Links: distinct(links)}, nil
}

// distinct sorts the mounts, and drops repeats and those that the skeleton's symlinks already lead to.
func distinct(mounts []Mount) []Mount {
	slices.SortStableFunc(mounts, func(a, b Mount) int { return strings.Compare(a.Target, b.Target) })
	return slices.DeleteFunc(slices.Compact(mounts), func(mount Mount) bool {
		return slices.ContainsFunc(systemFolders, func(name string) bool { return paths.Within(mount.Target, name) && systemLink(name) != "" })
	})
}

// systemLink returns where a system folder points, or "" if it is no symlink.
func systemLink(name string) string {
	if !slices.Contains(systemFolders[1:], name) {
		return ""
	}
	link, _ := os.Readlink(name)
	return link
}

// WhyPrivate says why a project must not bring this absolute path into a sandbox, or returns "".
func WhyPrivate(path string) string { return whyPrivate(path, homeFolders()) }

// whyPrivate says why path must not be mounted, or returns "".
func whyPrivate(path string, homes []string) string {
	holds := func(inner string) bool { return paths.Within(inner, path) }
	liesIn := func(outer string) bool { return paths.Within(path, outer) }
	for _, parent := range homeParents {
		if rest, ok := strings.CutPrefix(path, parent+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			homes = append(slices.Clip(homes), filepath.Join(parent, name))
		}
	}
	for _, home := range homes {
		inHome := func(test func(string) bool) func(string) bool {
			return func(name string) bool { return test(filepath.Join(home, name)) }
		}
		switch {
		case path == home:
			return "a home folder"
		case holds(home) && !slices.Contains(systemFolders, path):
			return "a parent of a home folder"
		case liesIn(home) && (slices.ContainsFunc(sealedInHome, inHome(liesIn)) || slices.ContainsFunc(sharedInHome, inHome(holds))):
			return "a folder that may hold credentials"
		}
	}
	onRemovableDisk := strings.HasPrefix(path, "/run/media/") && strings.Count(path, "/") > 4
	if slices.ContainsFunc(sealedTrees, liesIn) && !onRemovableDisk || slices.ContainsFunc(sharedFolders, holds) || holds(os.TempDir()) {
		return "a system folder"
	}
	return ""
}

func homeFolders() []string {
	candidates := []string{"/root", os.Getenv("HOME")}
	if current, err := user.Current(); err == nil {
		candidates = append(candidates, current.HomeDir)
	}
	var homes []string
	for _, home := range candidates {
		if !filepath.IsAbs(home) {
			continue
		}
		homes = append(homes, filepath.Clean(home))
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			homes = append(homes, resolved)
		}
	}
	return homes
}
