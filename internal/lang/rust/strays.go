package rust

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/mutators"
)

// usualTarget matches the files that Cargo builds with no word in the manifest. A test may have a `#[path]` into src/.
var usualTarget = regexp.MustCompile(`^(src/(lib|main)|(src/bin|tests)/[^/]+(/main)?)\.rs$`)

func (w moduleWalk) visitUsualTargets(files []string) {
	for _, name := range files {
		if c := w.crates.holding(name); c != nil && w.reached[name] == unreached && usualTarget.MatchString(strings.TrimPrefix(name, c.dir+"/")) {
			w.visit(name, reachedBuilt, true)
		}
	}
}

// visitStrays takes the files that no `mod` leads to. One counts as built if a macro names it, or if its crate cannot be followed.
func (w moduleWalk) visitStrays(code []string) {
	searched, followed := map[string]bool{}, map[*crate]bool{}
	isStray := func(name string) bool { return w.reached[name] == unreached }
	for more := slices.ContainsFunc(code, isStray); more; {
		for _, name := range code {
			if c := w.crates.holding(name); w.reached[name] >= reachedSkipped && !w.gated[name] && !searched[name] {
				if !followed[c] && writesModules.MatchString(w.Text(c.buildScript())) {
					w.opaque[c] = true
				}
				searched[name], followed[c] = true, true
				w.searchMacros(name)
			}
		}
		more = false
		for _, name := range code {
			if c := w.crates.holding(name); isStray(name) && (w.opaque[c] || !followed[c] || w.isMentioned(name)) {
				w.visit(name, reachedBuilt, ownsFolder(name))
				w.opaque[c], more = w.opaque[c] || !followed[c], true
			}
		}
	}
}

// markStrays marks what is still unreached among the files that the layout would take for code.
func (w moduleWalk) markStrays(inOrder []*crate) {
	for _, c := range inOrder {
		for _, name := range w.declare(w.Tree, c.dir).Modules {
			if w.isSource[name] && w.reached[name] == unreached && w.crates.holding(name) == c && !cargoFolders.Match(c.topFolder(name)) {
				w.reached[name] = stray
			}
		}
	}
}

// writesModules matches a build script whose output may bring any file in.
var writesModules = regexp.MustCompile(`#\[path\s*=\s*[\\{]|include!\(\s*[\\{]`)

func (w moduleWalk) searchMacros(name string) {
	source, err := w.source(name)
	var names []string
	if err == nil {
		names, err = mutators.RustMentions(source, w.of(name))
	}
	if err != nil {
		w.opaque[w.crates.holding(name)] = true
	}
	for _, mentioned := range names {
		w.mentioned[mentioned] = true
	}
}

func (w moduleWalk) isMentioned(name string) bool {
	module := moduleOf(name)
	return w.mentioned[path.Base(module)] || w.mentioned[path.Base(path.Dir(module))+"/"]
}

// moduleOf gives a/b for both a/b.rs and a/b/mod.rs.
func moduleOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod")
}
