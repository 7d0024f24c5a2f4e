package interpreter

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/paths"
)

var (
	programName   = regexp.MustCompile(`^(python|pypy)(\d+(\.\d+)?[tdmu]*)?$`)
	versionNumber = regexp.MustCompile(`\d+\.\d+`)
)

func versionOf(name string) string { return versionNumber.FindString(name) }

// An installation is a real Python: a program with its standard library. Its paths hold no symlink.
type installation struct {
	prefix, program, library, version string
}

// An interpreter is an installation, perhaps seen through a virtual environment.
type interpreter struct {
	program string
	base    *installation
	// venv is the environment's real folder, or "".
	venv   string
	origin string
	// projectChose is true if a file of the project led here, so that this one's .pth files prove nothing about the user's wishes.
	projectChose bool
}

// installationOf checks that program, wherever it links to, is a Python's own.
func installationOf(program string) *installation {
	program = resolve(program)
	bin, name := filepath.Dir(program), filepath.Base(program)
	info, err := os.Stat(program)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 || !programName.MatchString(name) || filepath.Base(bin) != "bin" {
		return nil
	}
	prefix := filepath.Dir(bin)
	for _, lib := range []string{"lib", "lib64"} {
		libraries := matching(filepath.Join(prefix, lib), "py*[0-9].[0-9]*")
		// Of python3.13 and python3.13t, the one that is named like the program comes first.
		if own := filepath.Join(prefix, lib, name); slices.Contains(libraries, own) {
			libraries = []string{own}
		}
		for _, library := range libraries {
			version := versionOf(filepath.Base(library))
			if cmp.Or(versionOf(name), version) == version && resolve(library) == library && isFile(filepath.Join(library, "os.py")) {
				return &installation{prefix, program, library, version}
			}
		}
	}
	return nil
}

// inspect describes the interpreter at name: a program, or the folder of an environment or installation.
func inspect(name string) (*interpreter, error) {
	program := name
	if isDir(name) {
		program = filepath.Join(name, "bin", "python")
		if !paths.Exists(program) {
			program += "3"
		}
	}
	if !paths.Exists(program) {
		return nil, fmt.Errorf("%s does not exist", program)
	}
	// Python too looks for pyvenv.cfg before it follows the program's link.
	if venv := resolve(filepath.Dir(filepath.Dir(program))); venv != "" && isFile(filepath.Join(venv, "pyvenv.cfg")) {
		return inspectVenv(venv, filepath.Join(venv, filepath.Base(filepath.Dir(program)), filepath.Base(program)))
	}
	base := installationOf(program)
	if base == nil {
		return nil, fmt.Errorf("%s is not part of a Python installation", program)
	}
	return &interpreter{program: base.program, base: base}, nil
}

func inspectVenv(venv, program string) (*interpreter, error) {
	target := resolve(program)
	if target == "" {
		return nil, fmt.Errorf("%s links to a Python that is gone", program)
	}
	base := installationOf(target)
	if base == nil && paths.Within(target, venv) && isFile(target) {
		// The program is a copy, so only pyvenv.cfg tells where it came from.
		for _, original := range homePrograms(venv) {
			if base = installationOf(original); base != nil {
				break
			}
		}
	}
	if base == nil {
		return nil, fmt.Errorf("%s does not lead to a Python installation", program)
	}
	return &interpreter{program: program, base: base, venv: venv}, nil
}

// homePrograms lists where the base interpreter may be, as pyvenv.cfg has it.
func homePrograms(venv string) []string {
	settings := venvSettings(venv)
	home, version := settings["home"], versionOf(cmp.Or(settings["version"], settings["version_info"]))
	return []string{filepath.Join(home, "python"+version), filepath.Join(home, "python3"), filepath.Join(home, "python")}
}

// isVersion reports whether the interpreter fits a request like "3", "3.12" or "3.12.1". The last part is not checked.
func (i *interpreter) isVersion(request string) bool {
	if version := versionOf(request); version != "" {
		return i.base.version == version
	}
	return request == "" || strings.HasPrefix(i.base.version, request+".")
}
