package rust

import (
	"path"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/salvage"
)

// A Module is a `mod x;`, whose code is in another file.
type Module struct {
	// Files are the paths at which that file may be.
	Files []string
	// Explicit is true if a `path` attribute names the file, which then owns its folder.
	Explicit bool
	// Built is false if the build leaves it out, or has it only for unit tests.
	Built bool
	// Skipped is true under `#[mutants::skip]`.
	Skipped bool
}

// Modules returns the modules that a file declares, and whether its own `#![cfg]` lets it be built.
// A file that owns its folder, as a crate's root does, has its modules beside it.
func Modules(name, text string, ownsFolder bool, build g.Build) (modules []Module, built bool, err error) {
	read, err := salvage.Read(&Grammar, text, build)
	if err != nil {
		return nil, false, err
	}
	f := read.Reader.(*reader).file
	// An explicit path starts at base, and a module without one is in dir.
	var search func(n *node, base, dir string, outer Module)
	search = func(n *node, base, dir string, outer Module) {
		m := Module{Built: outer.Built && !f.unbuilt[n], Skipped: outer.Skipped || f.skipped[n]}
		if n.Is("mod_item") {
			stem := path.Join(dir, strings.TrimPrefix(n.Child("name").Text, "r#"))
			places := f.placesOf(n, base, stem)
			if n.Child("body") == nil {
				for _, p := range places {
					declared := Module{Files: []string{p.path}, Explicit: p.explicit, Built: m.Built && p.used != no, Skipped: m.Skipped}
					if !p.explicit {
						declared.Files = []string{stem + ".rs", stem + "/mod.rs"}
					}
					modules = append(modules, declared)
				}
				return
			}
			for i := len(places) - 1; i >= 0; i-- {
				if places[i].used != no {
					base, dir = places[i].path, places[i].path
				}
			}
		}
		for _, child := range n.Children {
			search(child, base, dir, m)
		}
	}
	dir := path.Dir(name)
	if !ownsFolder {
		dir = strings.TrimSuffix(name, path.Ext(name))
	}
	search(f.Root, path.Dir(name), dir, Module{Built: true})
	return modules, !f.unbuilt[f.Root], nil
}

type modulePlace struct {
	path     string
	explicit bool
	used     truth
}

// placesOf lists what the `path` attributes of a module name, of which the first that applies counts, and then its usual place.
func (f *file) placesOf(module *node, base, usual string) (places []modulePlace) {
	remains := yes
	for attribute := firstAttribute(module); attribute != module; attribute = attribute.Next() {
		metas, applies := []meta{metaOf(attribute.First().Children)}, yes
		if inner := metasIn(metas[0].list); metas[0].name == "cfg_attr" && len(inner) > 0 {
			metas, applies = inner[1:], f.evaluate(inner[0])
		}
		for _, m := range metas {
			if m.name == "path" {
				places = append(places, modulePlace{path.Join(base, m.value), true, min(remains, applies)})
				remains = min(remains, applies.not())
			}
		}
	}
	return append(places, modulePlace{usual, false, remains})
}
