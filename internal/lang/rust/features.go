package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// cargoFlags are what a test command says of the build.
type cargoFlags struct {
	features                []string
	all, noDefault, release bool
}

func readCargoFlags(command []string) (flags cargoFlags) {
	var words []string
	for _, argument := range command {
		if script, err := shellquote.Split(argument); err == nil && strings.Contains(argument, "cargo ") { // as in `sh -c`
			words = append(words, script...)
		} else {
			words = append(words, argument)
		}
	}
	forCargo := true
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		if short, ok := strings.CutPrefix(name, "-F"); ok && short != "" {
			name, value = "-F", short
		}
		switch {
		case name == "--" || path.Base(name) == "cargo":
			forCargo = name != "--"
		case !forCargo:
		case name == "--features" || name == "-F":
			flags.features = append(flags.features, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		case name == "--all-features":
			flags.all = true
		case name == "--no-default-features":
			flags.noDefault = true
		case name == "--release" || name == "-r" || name == "--profile" && value == "release":
			flags.release = true
		}
	}
	return flags
}

// A dependency is one entry of a manifest, with what it inherits from its workspace.
type dependency struct {
	crate              *crate // nil if it is not in the project
	features           []string
	optional, defaults bool
}

// A resolver turns features on as Cargo does for a workspace: a crate gets all that any other asks of it.
type resolver struct {
	dependencies map[*crate]map[string][]dependency
	// listed holds the entries of all features, and activated those that are on.
	listed, activated map[*crate]map[string]bool
	// weak holds the features of `name?/feature` that wait for their dependency.
	weak map[*crate]map[string][]string
}

func resolveFeatures(all crates, inOrder []*crate, flags cargoFlags) {
	r := resolver{
		dependencies: map[*crate]map[string][]dependency{}, weak: map[*crate]map[string][]string{},
		listed: map[*crate]map[string]bool{}, activated: map[*crate]map[string]bool{},
	}
	for _, c := range inOrder {
		r.dependencies[c], r.activated[c], r.weak[c] = all.dependenciesOf(c), map[string]bool{}, map[string][]string{}
		r.listed[c] = map[string]bool{}
		for feature := range c.manifest.Table("features") {
			for _, entry := range c.manifest.Words("features", feature) {
				r.listed[c][entry] = true
			}
		}
	}
	for _, c := range inOrder {
		if !flags.noDefault {
			r.enable(c, "default")
		}
		for name, entries := range r.dependencies[c] {
			for _, d := range entries {
				if !d.optional {
					r.use(d)
				} else if flags.all {
					r.enable(c, name)
				}
			}
		}
		for _, feature := range flags.features {
			r.enable(c, strings.TrimPrefix(feature, c.manifest.Text("package", "name")+"/"))
		}
		if flags.all {
			for feature := range c.manifest.Table("features") {
				r.enable(c, feature)
			}
		}
	}
}

func (all crates) dependenciesOf(c *crate) map[string][]dependency {
	sections := []project.Settings{c.manifest}
	for platform := range c.manifest.Table("target") {
		sections = append(sections, c.manifest.Table("target", platform))
	}
	byName := map[string][]dependency{}
	for _, section := range sections {
		for _, kind := range []string{"dependencies", "dev-dependencies"} {
			for name := range section.Table(kind) {
				byName[name] = append(byName[name], all.readDependency(c, name, section.Table(kind, name)))
			}
		}
	}
	return byName
}

func (all crates) readDependency(c *crate, name string, entry project.Settings) dependency {
	d := dependency{features: entry.Words("features"), optional: entry["optional"] == true, defaults: entry["default-features"] == true}
	if entry["workspace"] == true && c.workspace != nil {
		c = c.workspace
		entry = c.manifest.Table("workspace", "dependencies", name)
		d.features = append(d.features, entry.Words("features")...)
	}
	d.defaults = d.defaults || entry["default-features"] != false && entry["default_features"] != false
	if folder := entry.Text("path"); folder != "" {
		d.crate = all[path.Join(c.dir, folder)]
	}
	return d
}

func (r resolver) use(d dependency) {
	if d.defaults {
		r.enable(d.crate, "default")
	}
	for _, feature := range d.features {
		r.enable(d.crate, feature)
	}
}

// enable takes an entry of a feature's list: `feature`, `dep:name`, `name/feature` or `name?/feature`.
func (r resolver) enable(c *crate, entry string) {
	if c == nil || r.activated[c][entry] {
		return
	}
	r.activated[c][entry] = true
	name, feature, isForeign := strings.Cut(entry, "/")
	name, isWeak := strings.CutSuffix(name, "?")
	name, isDependency := strings.CutPrefix(name, "dep:")
	isOptional := slices.ContainsFunc(r.dependencies[c][name], func(d dependency) bool { return d.optional })
	switch {
	case isWeak && isOptional && !r.activated[c]["dep:"+name]:
		r.weak[c][name] = append(r.weak[c][name], feature)
	case isForeign:
		if isOptional && !isWeak {
			r.enable(c, name)
		}
		for _, d := range r.dependencies[c][name] {
			r.enable(d.crate, feature)
		}
	case isDependency:
		for _, d := range r.dependencies[c][name] {
			d.features = slices.Concat(d.features, r.weak[c][name])
			r.use(d)
		}
	case c.manifest.At("features", name) != nil:
		c.features[name] = true
		for _, implied := range c.manifest.Words("features", name) {
			r.enable(c, implied)
		}
	case isOptional:
		if !r.listed[c]["dep:"+name] { // otherwise it is no feature of its own
			c.features[name] = true
		}
		r.enable(c, "dep:"+name)
	}
}
