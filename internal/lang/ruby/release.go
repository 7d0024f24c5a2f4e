package ruby

import (
	"path"
	"regexp"
	"strings"

	"mutbox/internal/lang"
)

var (
	// rubyLines are in the order of preference.
	rubyLines = []string{"3.3", "3.4", "3.2", "4.0", "3.1", "3.0", "2.7"}
	// otherRuby matches the names of what the official images do not have. A name such as "system" asks for no version.
	otherRuby    = regexp.MustCompile(`^(jruby|truffleruby|mruby|rbx)|\b(head|dev)$`)
	gemfileRuby  = regexp.MustCompile(`(?m)^ruby[ (]+((?:["'][^"'#\n]*["'][, ]*)+)`)
	requiredRuby = regexp.MustCompile(`(?m)^[^#\n]*\.required_ruby_version\s*=[^"'\n]*((?:["'][^"'#\n]*["'][, ]*)+)`)
	oneRelease   = regexp.MustCompile(`^(?:=\s*)?(\d+\.\d+\.\d+)$|^~>\s*(\d+\.\d+)$`)
	unquoted     = strings.NewReplacer(`"`, "", "'", "")
)

// rubyRelease returns the tag of the base image, such as "3.3".
func rubyRelease(p *lang.RecipeBuilder, dir, gemfile string) string {
	for _, request := range p.Requests(dir, "ruby", ".ruby-version") {
		if otherRuby.MatchString(request.Text) {
			p.RefuseVersion(request, "no official image has")
		} else if version := lang.Capture(lang.LeadingVersion, request.Text); version != "" {
			return version
		}
	}
	request := lang.Request{File: gemfile, Text: requirement(gemfileRuby, p.Text(gemfile))}
	if match := oneRelease.FindStringSubmatch(request.Text); match != nil {
		return match[1] + match[2]
	}
	for _, name := range p.Tree.Files {
		if request.Text == "" && path.Dir(name) == dir && path.Ext(name) == ".gemspec" {
			request = lang.Request{File: name, Text: requirement(requiredRuby, p.Text(name))}
		}
	}
	return p.LineFor(request, lang.AsNpmRange(request.Text), rubyLines...)
}

// requirement returns the strings that a pattern finds as one range, such as ">= 3.1, < 4".
func requirement(pattern *regexp.Regexp, text string) string {
	return strings.Trim(unquoted.Replace(lang.Capture(pattern, text)), ", ")
}
