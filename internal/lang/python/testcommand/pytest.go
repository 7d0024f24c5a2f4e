package testcommand

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
)

var (
	// These options of pytest choose the tests, or say how they are loaded. The others report, or need a plugin.
	choosingFlags   = project.Names{"--doctest-modules", "--no-migrations", "--nomigrations"}
	choosingOptions = project.Names{"-m", "-k", "-c", "--ignore", "--ignore-glob", "--deselect", "--doctest-glob", "--import-mode", "--ds"}
	// The word after one of these is not its value.
	otherFlags = regexp.MustCompile(`^(-[vqxsl]+|-r\w+|--verbose|--quiet|--strict.*|--cov-(branch|append)|--no-.*|--.*=.*)$`)
	// The word after one of these is, even if it names a folder.
	otherOptions = project.Names{"--cov", "--cov-config", "--rootdir", "--basetemp", "--junitxml", "--junit-xml", "-p"}
)

// pytestSelection keeps the arguments that choose the tests. If it cannot tell a path from a value, it keeps no path.
func (f *finder) pytestSelection(args []string, dir string) (kept []string) {
	var names []string
	isClear, afterUnknown := true, false
	for i := 0; i < len(args); i++ {
		arg, wasAfterUnknown := args[i], afterUnknown
		option, _, hasValue := strings.Cut(arg, "=")
		afterUnknown = false
		switch takesNext := !hasValue && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"); {
		case choosingOptions.Match(option) && takesNext:
			if i++; !strings.Contains(args[i], "$") {
				kept = append(kept, arg, args[i])
			}
		case choosingFlags.Match(arg) || choosingOptions.Match(option) && hasValue && !strings.Contains(arg, "$"):
			kept = append(kept, arg)
		case otherOptions.Match(option) && takesNext:
			i++
		case strings.HasPrefix(arg, "-"):
			afterUnknown = !otherFlags.MatchString(arg)
		case f.exists(f.inside(dir, arg)):
			names, isClear = append(names, arg), isClear && !wasAfterUnknown
		default:
			isClear = isClear && wasAfterUnknown
		}
	}
	if f.namesTestPaths() {
		// Whatever the task adds to those, such as the manual's examples, may need packages that only its runner installs.
		return slices.DeleteFunc(kept, func(arg string) bool { return arg == "--doctest-modules" })
	}
	if !isClear {
		return kept
	}
	return append(kept, names...)
}

var testPaths = regexp.MustCompile(`(?m)^\s*testpaths\s*=`)

// namesTestPaths reports whether pytest's own settings say where the tests are.
func (f *finder) namesTestPaths() bool {
	return slices.ContainsFunc(slices.Concat(pytestFiles, sharedFiles), func(name string) bool {
		return testPaths.MatchString(f.Text(f.NearestFile(f.dir, name)))
	})
}

// exists reports whether the project has a file or a folder.
func (f *finder) exists(name string) bool {
	at, _ := slices.BinarySearch(f.Files, name+"/")
	return name == "." || f.Has(name) || at < len(f.Files) && strings.HasPrefix(f.Files[at], name+"/")
}
