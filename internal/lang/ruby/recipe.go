package ruby

import (
	"path"
	"regexp"
	"strings"

	"mutbox/images"
	"mutbox/internal/lang"
)

var (
	rubyManifest = regexp.MustCompile(`/(Gemfile[^/]*|gems\.(rb|locked)|[^/]*\.gemspec|\.ruby-version|version\.rb|VERSION)$`)
	required     = regexp.MustCompile(`(?m)^\s*require(?:_relative)?[ (]+["']([^"']+?)(?:\.rb)?["']`)
	readsFile    = regexp.MustCompile(`\b(?:File|IO)\.(?:read|readlines|foreach|open)\b.*`)
	pathInCall   = regexp.MustCompile(`["'](?:\.\./)?([\w./-]+)["']`)
	specFile     = regexp.MustCompile(`/spec/.*_spec\.rb$`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, dir string) {
	gemfile, lock := p.Tree.NearestFile(dir, "Gemfile", "gems.rb"), p.Tree.NearestFile(dir, "Gemfile.lock", "gems.locked")
	p.Base = "ruby:" + rubyRelease(p, dir, gemfile)
	p.Env, p.Bins = []string{"GEM_HOME=" + images.Prefix + "/gems", "BUNDLE_IGNORE_CONFIG=1"}, []string{images.Prefix + "/gems/bin"}
	p.Args, p.Installs = []string{path.Dir(gemfile)}, "the gems in "+lock
	if lock == "" {
		p.Args, p.Installs = append(p.Args, "rake", "minitest"), "the gems in any Gemfile, with the test framework"
		if len(p.Matching(specFile)) > 0 {
			p.Args = append(p.Args, "rspec")
		}
	}
	for _, name := range p.Matching(rubyManifest) {
		takeLoaded(p, name, path.Dir(name))
		if gem, isSpec := strings.CutSuffix(path.Base(name), ".gemspec"); isSpec {
			takeRead(p, name, gem)
		}
	}
	p.Args[0] = p.TakeNeighbours(rubyManifest, nil, p.Args[0])
}

// takeRead takes the files that a gemspec reads as text. Where it computes their name, that is mostly the gem's main file.
func takeRead(p *lang.RecipeBuilder, spec, gem string) {
	for _, call := range readsFile.FindAllString(p.Text(spec), -1) {
		name := path.Join(path.Dir(spec), lang.Capture(pathInCall, call))
		if !p.Tree.Has(name) {
			name = path.Join(path.Dir(spec), "lib", strings.ReplaceAll(gem, "-", "/")+".rb")
		}
		p.Take(name)
	}
}

// takeLoaded follows what a gemspec loads, as it may for its version.
func takeLoaded(p *lang.RecipeBuilder, name, gem string) {
	if _, taken := p.Files[name]; taken || !p.Tree.Has(name) {
		return
	}
	p.Take(name)
	for _, match := range required.FindAllStringSubmatch(p.Text(name), -1) {
		takeLoaded(p, path.Join(path.Dir(name), match[1]+".rb"), gem)
		takeLoaded(p, path.Join(gem, "lib", match[1]+".rb"), gem)
	}
}
