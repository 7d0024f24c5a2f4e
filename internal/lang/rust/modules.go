package rust

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
	"mutbox/mutators"
)

// A reach says how a file comes into its crate. Of several ways, the highest counts.
type reach uint8

const (
	unreached reach = iota
	// stray is for a file that is still unreached when the walk has ended.
	stray
	reachedUnbuilt
	reachedSkipped
	reachedBuilt
)

// A cargoBuild is what Cargo would compile: the crates, and the settings that they share.
type cargoBuild struct {
	crates crates
	shared mutators.Build
	// cfgs holds those of each crate by its folder, once a build has shown them.
	cfgs map[string]map[string]bool
}

// A moduleWalk follows `mod x;` from file to file.
type moduleWalk struct {
	*project.Tree
	*cargoBuild
	isSource map[string]bool
	reached  map[string]reach
	// gated holds the files whose own `#![cfg]` leaves them out.
	gated map[string]bool
	// mentioned holds the names by which a macro may bring a file in, and opaque the crates that may bring in any.
	mentioned map[string]bool
	opaque    map[*crate]bool
}

// files drops the files that nothing leads to, or only an unbuilt or skipped `mod`.
func (b *cargoBuild) files(t *project.Tree, options *project.Options, files []string) []string {
	all, inOrder := findCrates(t, options.Cwd)
	flags := readCargoFlags(options.Command)
	resolveFeatures(all, inOrder, flags)
	b.crates, b.shared = all, mutators.Build{OS: options.OS(), Release: flags.release}
	w := moduleWalk{t, b, map[string]bool{}, map[string]reach{}, map[string]bool{}, map[string]bool{}, map[*crate]bool{}}
	for _, name := range files {
		w.isSource[name] = true
	}
	for _, c := range inOrder {
		w.visitTargets(c)
	}
	w.visitUsualTargets(files)
	code := project.Filter(files, func(name string) bool {
		c := all.holding(name)
		return c != nil && !c.excluded && !cargoFolders.Match(c.topFolder(name))
	})
	slices.SortStableFunc(code, func(a, b string) int { return moduleDepth(a) - moduleDepth(b) })
	w.visitStrays(code)
	w.markStrays(inOrder)
	w.noticeLeftOut(code, stray, "no built mod leads to")
	w.noticeLeftOut(code, reachedUnbuilt, "this platform or these features do not build")
	w.noticeLeftOut(code, reachedSkipped, "#[mutants::skip] covers")
	return project.Filter(files, func(name string) bool { return w.reachOf(name) == reachedBuilt || w.reachOf(name) == unreached })
}

// of returns the configuration in which a file is compiled.
func (b *cargoBuild) of(name string) mutators.Build {
	build := b.shared
	if c := b.crates.holding(name); c != nil {
		build.Features, build.Cfgs = slices.Sorted(maps.Keys(c.features)), b.cfgs[c.dir]
	}
	return build
}

func ownsFolder(name string) bool {
	return project.Names{"mod.rs", "lib.rs", "main.rs"}.Match(path.Base(name)) || path.Base(path.Dir(name)) == "bin"
}

// moduleDepth puts a file before those that it may declare.
func moduleDepth(name string) int {
	if ownsFolder(name) {
		return 2*strings.Count(name, "/") - 1
	}
	return 2 * strings.Count(name, "/")
}

func (w moduleWalk) visitTargets(c *crate) {
	for _, target := range c.targets() {
		how := reachedBuilt
		if slices.ContainsFunc(target.Words("required-features"), func(f string) bool { return !c.features[f] && !strings.Contains(f, "/") }) {
			how = reachedUnbuilt
		}
		name := target.Text("name")
		files := []string{"src/bin/" + name + ".rs", "src/bin/" + name + "/main.rs"}
		if file := target.Text("path"); file != "" {
			files = []string{file}
		} else if name == c.manifest.Text("package", "name") {
			files = append(files, "src/main.rs")
		}
		for _, file := range files {
			w.visit(path.Join(c.dir, file), how, true)
		}
	}
}

// mayDeclare spares most files a parse.
var mayDeclare = regexp.MustCompile(`\bmod\s[^{};]*;|#!\s*\[\s*cfg`)

func (w moduleWalk) visit(name string, how reach, ownsFolder bool) {
	if !w.isSource[name] || w.reached[name] >= how {
		return
	}
	w.reached[name] = how
	// A file that cannot be read gets its notice when it is mutated.
	source, err := w.source(name)
	if err != nil || !mayDeclare.MatchString(source.Text) {
		return
	}
	modules, isBuilt, err := mutators.RustModules(source, ownsFolder, w.of(name))
	w.gated[name] = err == nil && !isBuilt
	for _, module := range modules {
		inner := how
		if !module.Built {
			inner = reachedUnbuilt
		} else if module.Skipped {
			inner = min(inner, reachedSkipped)
		}
		// A file that a macro brings in may have its modules in another folder than we think.
		if inner == reachedBuilt && !slices.ContainsFunc(module.Files, func(file string) bool { return w.isSource[file] }) {
			w.mentioned[path.Base(moduleOf(module.Files[0]))] = true
		}
		for _, file := range module.Files {
			w.visit(file, inner, module.Explicit || path.Base(file) == "mod.rs")
		}
	}
}

func (w moduleWalk) source(name string) (*mutators.Source, error) {
	raw, err := project.ReadSource(w.Root, name)
	if err != nil {
		return nil, err
	}
	return mutators.Decode(name, raw)
}

func (w moduleWalk) reachOf(name string) reach {
	if w.gated[name] {
		return reachedUnbuilt
	}
	return w.reached[name]
}

var namedForTests = regexp.MustCompile(`(^|[/_])(tests?|testing|testutils?|mocks?)([/_]|\.rs$)`)

// noticeLeftOut says nothing of unit tests, which nobody expects to be mutated.
func (w moduleWalk) noticeLeftOut(code []string, how reach, why string) {
	left := project.Filter(code, func(name string) bool { return w.reachOf(name) == how && !namedForTests.MatchString(name) })
	if len(left) == 0 {
		return
	}
	slices.Sort(left)
	w.Notice("Rust files that %s are not mutated: %s", why, project.SomeOf(left))
}
