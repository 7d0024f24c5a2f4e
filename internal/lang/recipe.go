// Package recipe reads a project's manifests, and says what a built environment must install. It runs nothing.
package recipe

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// maxManifestBytes bounds all the files of one recipe.
const maxManifestBytes = 256 << 20

// A planner collects one recipe.
type planner struct {
	images.Recipe
	options *project.Options
	tree    *project.Tree
	size    int
	err     error
}

// For returns the recipe for one language's tests, which start in dir.
func For(options *project.Options, tree *project.Tree, language mutators.Language, dir string) (images.Recipe, error) {
	p := &planner{options: options, tree: tree}
	p.Files = map[string][]byte{}
	map[mutators.Language]func(string){
		mutators.Python: p.python, mutators.JavaScript: p.node, mutators.Go: p.golang, mutators.Ruby: p.ruby, mutators.Rust: p.rust,
	}[language](cmp.Or(dir, "."))
	p.Base = cmp.Or(options.BaseImage, p.Base)
	return p.Recipe, p.err
}

// text returns a file of the project with plain line ends, or "".
func (p *planner) text(name string) string {
	if !p.tree.Has(name) {
		return ""
	}
	text, _ := project.ReadText(p.tree.Root, name) // take says what is wrong with one that is needed
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// take gives the installation those of the files that exist.
func (p *planner) take(names ...string) {
	for _, name := range names {
		if !p.tree.Has(name) || p.err != nil {
			continue
		}
		text, err := project.ReadText(p.tree.Root, name)
		if p.Files[name], p.size = []byte(text), p.size+len(text); err != nil {
			p.err = fault.Refuse("%s cannot go into the environment: %w", name, err).WithHint("leave it out with --files '!%s'", name)
		} else if p.size > maxManifestBytes {
			p.err = fault.Refuse("the project's manifests take more than %d MiB", maxManifestBytes>>20).WithHint("leave some out with --files")
		}
	}
}

// matching returns the project's files that fit a pattern, which sees each path with a slash before it.
func (p *planner) matching(pattern *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(p.tree.Files), func(name string) bool { return !pattern.MatchString("/" + name) })
}

// first returns the path of the first of these files in dir or in the nearest folder above it, or "".
func (p *planner) first(dir string, names ...string) string {
	if found := p.tree.Nearest(dir, names...); found != "" {
		return path.Join(found, names[slices.IndexFunc(names, func(name string) bool { return p.tree.Has(path.Join(found, name)) })])
	}
	return ""
}

var leadingVersion = regexp.MustCompile(`(?m)^\s*(?:v|ruby-|c?python[-@]?)?(\d+(?:\.\d+){0,2})\b`)

// pinned returns the version that a runtime's own file names, or else its line in .tool-versions, or "".
func (p *planner) pinned(dir, tool string, names ...string) string {
	listed := regexp.MustCompile(`(?m)^(?:` + tool + `)\s+(.*)`)
	return cmp.Or(capture(leadingVersion, p.text(p.first(dir, names...))), capture(leadingVersion, capture(listed, p.text(p.first(dir, ".tool-versions")))))
}

// capture returns the first group of the first match, or "".
func capture(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

var fullVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)

// fitting returns the first of the release lines with a release in a range, or else the first of all.
func fitting(allowed string, lines ...string) string {
	constraint, err := semver.NewConstraint(allowed)
	if err != nil {
		return lines[0]
	}
	for _, line := range lines {
		latest := line + strings.Repeat(".99", 2-strings.Count(line, "."))
		for _, release := range append(fullVersion.FindAllString(allowed, -1), latest) {
			if parsed, err := semver.NewVersion(release); err == nil && strings.HasPrefix(release, line+".") && constraint.Check(parsed) {
				return line
			}
		}
	}
	return lines[0]
}
