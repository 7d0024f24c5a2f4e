package project

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/mutators"
)

// A reach says how a file comes into its crate. Of several ways, the highest counts.
type reach uint8

const (
	unreached reach = iota
	reachedUnbuilt
	reachedSkipped
	reachedBuilt
)

// A moduleWalk follows `mod x;` from file to file.
type moduleWalk struct {
	*Tree
	isSource map[string]bool
	reached  map[string]reach
	// gated holds the files whose own `#![cfg]` leaves them out.
	gated map[string]bool
}

// builtRust drops the files that only an unbuilt or skipped `mod` leads to. One that nothing is seen to lead to stays,
// as a macro may declare it.
func builtRust(t *Tree, cfg *config.Config, files []string) []string {
	all, inOrder := t.findCrates(cfg.Cwd)
	flags := readCargoFlags(cfg.Command)
	resolveFeatures(all, inOrder, flags)
	t.crates, t.build = all, mutators.Build{OS: "linux", Release: flags.release}
	if cfg.Sandbox == "process" {
		t.build.OS = runtime.GOOS
	}
	w := moduleWalk{t, map[string]bool{}, map[string]reach{}, map[string]bool{}}
	for _, name := range files {
		w.isSource[name] = true
	}
	for _, c := range inOrder {
		w.visitTargets(c)
	}
	code := filter(files, func(name string) bool {
		c := all.holding(name)
		return c != nil && !c.excluded && !cargoFolders.match(c.topFolder(name))
	})
	slices.SortStableFunc(code, func(a, b string) int { return moduleDepth(a) - moduleDepth(b) })
	for _, name := range code {
		if w.reached[name] == unreached {
			w.visit(name, reachedBuilt, ownsFolder(name))
		}
	}
	w.noticeLeftOut(code, reachedUnbuilt, "this platform or these features do not build")
	w.noticeLeftOut(code, reachedSkipped, "#[mutants::skip] covers")
	return filter(files, func(name string) bool { return w.reachOf(name) == reachedBuilt || w.reachOf(name) == unreached })
}

// buildOf returns the configuration in which a file is compiled.
func (t *Tree) buildOf(name string) mutators.Build {
	build := t.build
	if c := t.crates.holding(name); c != nil {
		build.Features = slices.Sorted(maps.Keys(c.features))
	}
	return build
}

func ownsFolder(name string) bool {
	return names{"mod.rs", "lib.rs", "main.rs"}.match(path.Base(name)) || path.Base(path.Dir(name)) == "bin"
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
		if slices.ContainsFunc(target.words("required-features"), func(f string) bool { return !c.features[f] && !strings.Contains(f, "/") }) {
			how = reachedUnbuilt
		}
		name := target.text("name")
		files := []string{"src/bin/" + name + ".rs", "src/bin/" + name + "/main.rs"}
		if file := target.text("path"); file != "" {
			files = []string{file}
		} else if name == c.manifest.text("package", "name") {
			files = append(files, "src/main.rs")
		}
		for _, file := range files {
			w.visit(path.Join(c.dir, file), how, true)
		}
	}
}

// mayDeclare spares most files a parse.
var mayDeclare = regexp.MustCompile(`\bmod\s+[\pL\pN_#]+\s*;|#!\s*\[\s*cfg`)

func (w moduleWalk) visit(name string, how reach, ownsFolder bool) {
	if !w.isSource[name] || w.reached[name] >= how {
		return
	}
	w.reached[name] = how
	// A file that cannot be read gets its notice when it is mutated.
	raw, err := readFile(w.Root, name, mutators.MaxFileSize)
	if err != nil || !mayDeclare.Match(raw) {
		return
	}
	source, err := mutators.Decode(name, raw)
	if err != nil {
		return
	}
	modules, isBuilt, err := mutators.RustModules(source, ownsFolder, w.buildOf(name))
	w.gated[name] = err == nil && !isBuilt
	for _, module := range modules {
		inner := how
		if !module.Built {
			inner = reachedUnbuilt
		} else if module.Skipped {
			inner = min(inner, reachedSkipped)
		}
		for _, file := range module.Files {
			w.visit(file, inner, module.Explicit || path.Base(file) == "mod.rs")
		}
	}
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
	const shown = 3
	left := filter(code, func(name string) bool { return w.reachOf(name) == how && !namedForTests.MatchString(name) })
	if len(left) == 0 {
		return
	}
	slices.Sort(left)
	list := strings.Join(left[:min(shown, len(left))], ", ")
	if len(left) > shown {
		list += fmt.Sprintf(" and %d more", len(left)-shown)
	}
	w.notice("Rust files that %s are not mutated: %s", why, list)
}
