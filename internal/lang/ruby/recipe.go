package recipe

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"mutbox/images"
)

var (
	rubyManifest = regexp.MustCompile(`/(Gemfile[^/]*|gems\.(rb|locked)|[^/]*\.gemspec|\.ruby-version|version\.rb|VERSION)$`)
	gemfileRuby  = regexp.MustCompile(`(?m)^ruby[ (]+["'](?:~>\s*)?(\d+\.\d+(?:\.\d+)?)`)
	required     = regexp.MustCompile(`(?m)^\s*require(?:_relative)?[ (]+["']([^"']+?)(?:\.rb)?["']`)
	readsFile    = regexp.MustCompile(`\b(?:File|IO)\.(?:read|readlines|foreach|open)\b.*`)
	quotedPath   = regexp.MustCompile(`["'](?:\.\./)?([\w./-]+)["']`)
	specFile     = regexp.MustCompile(`/spec/.*_spec\.rb$`)
)

func (p *planner) ruby(dir string) {
	gemfile, lock := p.first(dir, "Gemfile", "gems.rb"), p.first(dir, "Gemfile.lock", "gems.locked")
	p.Script, p.Base = "ruby", "ruby:"+cmp.Or(p.pinned(dir, "ruby", ".ruby-version"), capture(gemfileRuby, p.text(gemfile)), "3.3")
	p.Env, p.Bins = []string{"GEM_HOME=" + images.Prefix + "/gems", "BUNDLE_IGNORE_CONFIG=1"}, []string{images.Prefix + "/gems/bin"}
	p.Args, p.Installs = []string{path.Dir(gemfile)}, "the gems in "+lock
	if lock == "" {
		p.Args, p.Installs = append(p.Args, "rake", "minitest"), "the gems in any Gemfile, with the test framework"
		if len(p.matching(specFile)) > 0 {
			p.Args = append(p.Args, "rspec")
		}
	}
	for _, name := range p.matching(rubyManifest) {
		p.takeRuby(name, path.Dir(name))
		if gem, isSpec := strings.CutSuffix(path.Base(name), ".gemspec"); isSpec {
			p.takeRead(name, gem)
		}
	}
}

// takeRead takes the files that a gemspec reads as text. Where it computes their name, that is mostly the gem's main file.
func (p *planner) takeRead(spec, gem string) {
	for _, call := range readsFile.FindAllString(p.text(spec), -1) {
		name := path.Join(path.Dir(spec), capture(quotedPath, call))
		if !p.tree.Has(name) {
			name = path.Join(path.Dir(spec), "lib", strings.ReplaceAll(gem, "-", "/")+".rb")
		}
		p.take(name)
	}
}

// takeRuby follows what a gemspec loads, as it may for its version.
func (p *planner) takeRuby(name, gem string) {
	if _, taken := p.Files[name]; taken || !p.tree.Has(name) {
		return
	}
	p.take(name)
	for _, match := range required.FindAllStringSubmatch(p.text(name), -1) {
		p.takeRuby(path.Join(path.Dir(name), match[1]+".rb"), gem)
		p.takeRuby(path.Join(gem, "lib", match[1]+".rb"), gem)
	}
}
