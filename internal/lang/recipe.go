package lang

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// maxManifestBytes bounds all the files of one recipe.
const maxManifestBytes = 256 << 20

// A RecipeBuilder collects what a built environment must install. It reads the project's manifests, and runs nothing.
type RecipeBuilder struct {
	images.Recipe
	*Project
	// Err is the first fault in a file that the installation needs.
	Err  error
	size int
}

// Recipe says what a built environment must install for the suite.
func (s *Suite) Recipe() (images.Recipe, error) {
	info := s.Language.Info()
	p := &RecipeBuilder{Project: s.Project, Recipe: images.Recipe{Script: info.InstallScript, SetupScript: info.SetupScript, Files: map[string][]byte{}}}
	s.Language.Recipe(p, cmp.Or(s.Dir, "."))
	p.Base = cmp.Or(p.Options.BaseImage, p.Base)
	return p.Recipe, p.Err
}

// Text returns a file of the project with plain line ends, or "".
func (p *RecipeBuilder) Text(name string) string {
	if !p.Tree.Has(name) {
		return ""
	}
	return strings.ReplaceAll(p.Tree.Text(name), "\r\n", "\n")
}

// Take copies files into the recipe, and skips those that the project lacks.
func (p *RecipeBuilder) Take(names ...string) {
	for _, name := range names {
		if !p.Tree.Has(name) || p.Err != nil {
			continue
		}
		text, err := project.ReadText(p.Tree.Root, name)
		if p.Files[name], p.size = []byte(text), p.size+len(text); err != nil {
			p.Err = fault.Refuse("%s cannot go into the environment: %w", name, err).WithHint("leave it out with --files '!%s'", name)
		} else if p.size > maxManifestBytes {
			p.Err = fault.Refuse("the project's manifests take more than %d MiB", maxManifestBytes>>20).WithHint("leave some out with --files")
		}
	}
}

// TakeNeighbours adds the manifests of the project's neighbours, and stubs for those of their files that fit that pattern,
// which may be nil. It must come last, since it moves the project down to make room. It returns the new path of dir.
func (p *RecipeBuilder) TakeNeighbours(manifests, stubs *regexp.Regexp, dir string) string {
	if !p.HasNeighbours() {
		return dir
	}
	top, outside := p.Tree.Root, p.Tree.Around.Files()
	taken := project.Filter(outside, manifests.MatchString)
	for _, name := range taken {
		for !paths.Within(name, top) {
			top = path.Dir(top)
		}
	}
	inside, _ := paths.Inside(top, p.Tree.Root)
	files := map[string][]byte{}
	for name, content := range p.Files {
		files[path.Join(inside, name)] = content
	}
	for i, name := range p.Stubs {
		p.Stubs[i] = path.Join(inside, name)
	}
	for _, name := range outside {
		if below, ok := paths.Inside(top, name); ok && manifests.MatchString(name) {
			text, _ := project.ReadText(path.Split(name)) // the installation will say what it lacks
			files[below] = []byte(text)
		} else if ok && stubs != nil && stubs.MatchString(name) {
			p.Stubs = append(p.Stubs, below)
		}
	}
	p.Files = files
	return path.Join(inside, dir)
}

// Matching returns the project's files that fit a pattern, which sees each path with a slash before it.
func (p *RecipeBuilder) Matching(pattern *regexp.Regexp) []string {
	return project.Filter(p.Tree.Files, func(name string) bool { return pattern.MatchString("/" + name) })
}

// Capture returns the first group of the first match, or "".
func Capture(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
