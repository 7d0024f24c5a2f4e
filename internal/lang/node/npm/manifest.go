// Package npm reads what a JavaScript project's scripts would do. It only reads files, and trusts none of them.
package npm

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// A Package is a package.json. Its fields are loose, as npm takes much that its schema does not.
type Package struct {
	// Dir is relative to the project.
	Dir                           string `json:"-"`
	Name, Version                 any
	Scripts                       map[string]any
	Dependencies, DevDependencies any
	PeerDependencies              any
	Type, Main, Module, Exports   any
	Workspaces, Nyc               any

	project *Project
	members []*Package
	listed  bool
}

// A Project has the packages of a tree, by their folders.
type Project struct {
	// Uninstalled says that the packages are in an image, so that only the manifests tell their versions.
	Uninstalled bool

	tree     *project.Tree
	packages map[string]*Package
}

// NewProject reads nothing yet.
func NewProject(tree *project.Tree) *Project {
	return &Project{tree: tree, packages: map[string]*Package{}}
}

// Package returns the package in a folder, or nil.
func (p *Project) Package(dir string) (*Package, error) {
	name := path.Join(dir, "package.json")
	if found := p.packages[dir]; found != nil || !p.tree.Has(name) {
		return found, nil
	}
	found := &Package{Dir: dir, project: p}
	text, err := project.ReadText(p.tree.Root, name)
	if err == nil {
		err = json.Unmarshal([]byte(text), found)
	}
	if err != nil {
		return nil, fault.Refuse("%s cannot be read: %w", name, err)
	}
	p.packages[dir] = found
	return found, nil
}

// Bare stands for a folder with no package.json.
func (p *Project) Bare(dir string) *Package { return &Package{Dir: dir, project: p} }

// Script returns a script's text, or "".
func (p *Package) Script(name string) string {
	text, _ := p.Scripts[name].(string)
	return text
}

// Needs returns the names of its dependencies, those for development included.
func (p *Package) Needs() []string {
	var names []string
	for _, field := range []any{p.Dependencies, p.DevDependencies, p.PeerDependencies} {
		table, _ := field.(map[string]any)
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	slices.Sort(names)
	return names
}

// Major returns the major version of an installed dependency, or 0.
func (p *Package) Major(name string) int {
	if p.project.Uninstalled {
		return p.declaredMajor(name)
	}
	for dir := range paths.Upwards(p.Dir) {
		var manifest struct{ Version string }
		if json.Unmarshal([]byte(p.project.tree.Text(dir, "node_modules", name, "package.json")), &manifest) == nil {
			first, _, _ := strings.Cut(manifest.Version, ".")
			major, _ := strconv.Atoi(first)
			return major
		}
	}
	return 0
}

// oneMajor matches a range that allows only one major version.
var oneMajor = regexp.MustCompile(`^[\^~=v]*(\d+)[\w.*-]*$`)

func (p *Package) declaredMajor(name string) int {
	for dir := range paths.Upwards(p.Dir) {
		if around, _ := p.project.Package(dir); around != nil {
			for _, field := range []any{around.DevDependencies, around.Dependencies} {
				table, _ := field.(map[string]any)
				if allowed, isNamed := table[name].(string); isNamed {
					major, _ := strconv.Atoi(oneMajor.ReplaceAllString(allowed, "$1"))
					return major
				}
			}
		}
	}
	return 0
}

// These bound the work of matching, which multiplies with each {a,b}.
const maxMemberGlobs, maxAlternatives = 200, 4

func (p *Package) memberGlobs() []string {
	globs := project.Strings(p.Workspaces)
	if table, ok := p.Workspaces.(map[string]any); ok {
		globs = project.Strings(table["packages"])
	}
	var pnpm struct{ Packages []string }
	if yaml.Unmarshal([]byte(p.project.tree.Text(p.Dir, "pnpm-workspace.yaml")), &pnpm) == nil {
		globs = append(globs, pnpm.Packages...)
	}
	globs = slices.DeleteFunc(globs, func(glob string) bool { return strings.Count(glob, "{") > maxAlternatives })
	return globs[:min(len(globs), maxMemberGlobs)]
}

// Members returns the packages of its workspace, each after those that it needs.
func (p *Package) Members() ([]*Package, error) {
	if p.listed {
		return p.members, nil
	}
	globs := p.memberGlobs()
	var members []*Package
	for _, name := range p.project.tree.Files {
		dir := path.Dir(name)
		if len(globs) == 0 || path.Base(name) != "package.json" || dir == p.Dir || !p.lists(globs, dir) {
			continue
		}
		member, err := p.project.Package(dir)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	p.members, p.listed = inBuildOrder(members), true
	return p.members, nil
}

func (p *Package) lists(globs []string, dir string) (listed bool) {
	for _, glob := range globs {
		pattern, excludes := strings.CutPrefix(glob, "!")
		if matched, _ := doublestar.Match(path.Join(p.Dir, pattern), dir); matched {
			listed = !excludes
		}
	}
	return listed
}

func inBuildOrder(members []*Package) (ordered []*Package) {
	byName, placed := map[string]*Package{}, map[*Package]bool{}
	for _, member := range members {
		name, _ := member.Name.(string)
		byName[name] = member
	}
	var place func(*Package)
	place = func(member *Package) {
		if member == nil || placed[member] {
			return
		}
		placed[member] = true
		for _, name := range member.Needs() {
			place(byName[name])
		}
		ordered = append(ordered, member)
	}
	for _, member := range members {
		place(member)
	}
	return ordered
}

// Entries sorts the scripts that those who import it get into its sources and the rest. They are relative to its folder.
func (p *Package) Entries() (sources, built []string) {
	for _, entry := range project.Strings([]any{p.Main, p.Module, p.Exports}) {
		isSource := slices.ContainsFunc([]string{"", ".js", "/index.js"}, func(rest string) bool {
			_, found := slices.BinarySearch(p.project.tree.Code, path.Join(p.Dir, entry+rest))
			return found
		})
		if isSource {
			sources = append(sources, entry)
		} else if slices.Contains([]string{".js", ".mjs", ".cjs", ""}, path.Ext(entry)) {
			built = append(built, entry)
		}
	}
	return sources, built
}

// LoadsBuilt reports whether those who import it get files that are not its sources.
func (p *Package) LoadsBuilt() bool {
	_, built := p.Entries()
	return len(built) > 0
}
