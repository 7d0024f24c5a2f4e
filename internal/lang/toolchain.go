package lang

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// A Toolchain says how to run one language's programs in a sandbox.
// To find one, mutbox runs only the user's own programs, and never in the project's folder, whose files could steer them.
type Toolchain struct {
	// Runtime names the language's runtime, with its version if that is known.
	Runtime string
	// Mounts are the host's folders and files, each shown at its own path. Files are more paths for the snapshot.
	Mounts, Files []string
	// Watched are the paths and Settings the variables that a verdict depends on. A lock file vouches for the other mounts.
	Watched, Settings []string
	// Bins go first in PATH, and Defaults are the NAME=VALUE pairs that hold unless the user has set them.
	Bins, Defaults []string
	// AdjustEnv, if set, adds the variables that depend on the box.
	AdjustEnv func(Box, Env) Env
	Notices   []string
}

var (
	// systemFolders are in every host environment already.
	systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64"}
	// PackageStores spread one program over many folders, and hold nothing but packages.
	PackageStores = []string{"/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew"}
)

// Mount shows the paths that exist in the sandbox, and makes cached verdicts depend on their contents.
func (t *Toolchain) Mount(names ...string) {
	t.MountLocked(names...)
	for _, name := range names {
		// Such a folder holds far more than the toolchain, and the system's record of its packages stands for it.
		if filepath.IsAbs(name) && !sharedSystemFolder.MatchString(name) && !slices.Contains(t.Watched, name) {
			t.Watched = append(t.Watched, name)
		}
	}
}

var sharedSystemFolder = regexp.MustCompile(`^(/usr|/usr/local|/opt/homebrew)?/(bin|lib|lib64|libexec)$|^/(nix|gnu)/store$`)

// MountLocked is like Mount, for downloads that a lock file pins. Their contents need not be watched.
func (t *Toolchain) MountLocked(names ...string) {
	for _, name := range names {
		inSystem := slices.ContainsFunc(systemFolders, func(dir string) bool { return paths.Within(name, dir) })
		if filepath.IsAbs(name) && !inSystem && paths.Leads(name) && !slices.Contains(t.Mounts, name) {
			t.Mounts = append(t.Mounts, name)
		}
	}
}

// MountInstallation adds a program with the libraries beside it.
func (t *Toolchain) MountInstallation(program string) {
	t.Watched = append(t.Watched, program)
	bin := filepath.Dir(program)
	prefix := filepath.Dir(bin)
	for _, store := range PackageStores {
		if paths.Within(program, store) {
			t.Mount(store)
			return
		}
	}
	if filepath.Base(bin) != "bin" || prefix == Home() || prefix == filepath.Join(Home(), ".local") {
		t.Mount(program)
		return
	}
	t.Mount(bin, filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64"), filepath.Join(prefix, "libexec"))
}

// Home returns the user's home folder, or "".
func Home() string {
	folder, _ := os.UserHomeDir() // without one, nothing is found in it
	return folder
}

// FolderOf returns the folder that a variable names, or its usual place in the home folder.
func FolderOf(variable, usual string) string {
	if named := os.Getenv(variable); filepath.IsAbs(named) {
		return filepath.Clean(named)
	}
	return filepath.Join(Home(), usual)
}

// outsidePath is PATH without the project's own folders.
func outsidePath(options *project.Options) []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		resolved, err := filepath.EvalSymlinks(dir)
		return err != nil || !filepath.IsAbs(dir) || paths.Within(resolved, options.Root) || paths.Within(filepath.Clean(dir), options.Root)
	})
}

// LookUp returns a program of the user's, or "".
func LookUp(options *project.Options, name string) string {
	for _, dir := range outsidePath(options) {
		found, err := exec.LookPath(filepath.Join(dir, name))
		if resolved, _ := filepath.EvalSymlinks(found); err == nil && !paths.Within(resolved, options.Root) {
			return found
		}
	}
	return ""
}

// Require is LookUp for a program that a language cannot do without.
func Require(options *project.Options, program, language string) (string, error) {
	if found := LookUp(options, program); found != "" {
		return found, nil
	}
	return "", fault.Refuse("the project has %s code, and %s is not on PATH", language, program).
		WithHint("install it, pass --env build or --image, or leave the language out with --lang")
}

// Ask runs a program of the user's outside the project, and returns the lines that it prints.
func (p *Project) Ask(env []string, argv ...string) ([]string, error) {
	command := exec.CommandContext(p.Context, argv[0], argv[1:]...)
	command.Dir = "/"
	command.Env = slices.Concat(os.Environ(), []string{"PWD=/", "PATH=" + strings.Join(outsidePath(p.Options), ":")}, env)
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(Gist(exit.Stderr))
	}
	if err != nil {
		return nil, fault.Refuse("%s does not run: %w", argv[0], err)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\n"), "\n"), nil
}

// NearestText returns the trimmed text of the first of these files in dir or above it, or "".
// Unlike Tree.NearestFile, it also finds a file that --files leaves out of the snapshot.
func (p *Project) NearestText(dir string, names ...string) string {
	for folder := range paths.Upwards(dir) {
		for _, name := range names {
			if text, err := project.ReadText(p.Options.Root, filepath.Join(folder, name)); err == nil {
				return strings.TrimSpace(text)
			}
		}
	}
	return ""
}
