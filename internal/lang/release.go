package lang

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"mutbox/internal/fault"
)

// LeadingVersion finds the version at the start of a line such as "v22.1" or "python3.12".
var LeadingVersion = regexp.MustCompile(`(?m)^\s*(?:v|ruby-|c?python[-@]?)?(\d+(?:\.\d+){0,2})\b`)

// A Request is what one file says of a runtime's version.
type Request struct{ File, Text string }

var firstWord = regexp.MustCompile(`(?m)^\s*([^#\s]+)`)

// Requests returns what a runtime's own file asks for, and then its line in .tool-versions, as far as they exist.
func (p *RecipeBuilder) Requests(dir, tool string, names ...string) []Request {
	own, shared := p.Tree.NearestFile(dir, names...), p.Tree.NearestFile(dir, ".tool-versions")
	listed := regexp.MustCompile(`(?m)^(?:` + tool + `)\s+(\S+)`)
	requests := []Request{{own, Capture(firstWord, p.Text(own))}, {shared, Capture(listed, p.Text(shared))}}
	return slices.DeleteFunc(requests, func(r Request) bool { return r.Text == "" })
}

// RefuseVersion refuses a request that no official image is known to serve, unless the user has named a base image.
// why completes the sentence, as "cannot be read" does.
func (p *RecipeBuilder) RefuseVersion(request Request, why string) {
	if p.Options.BaseImage == "" && p.Err == nil {
		p.Err = fault.Refuse("%s asks for the version %.80q, which %s", request.File, request.Text, why).
			WithHint("name the image to start from with --base-image")
	}
}

// LineFor returns the release line for a request, whose text is given again as a range in the syntax of npm.
// lines are the usual ones, in the order of preference. With no request it returns the first.
func (p *RecipeBuilder) LineFor(request Request, allowed string, lines ...string) string {
	if strings.TrimSpace(request.Text) == "" {
		return lines[0]
	}
	line, isRead := allowedLine(allowed, lines)
	if !isRead {
		p.RefuseVersion(request, "cannot be read")
	} else if line == "" {
		p.RefuseVersion(request, "allows no release that mutbox knows")
	}
	return cmp.Or(line, lines[0])
}

var anyVersion = regexp.MustCompile(`\d+(\.\d+){0,2}`)

// allowedLine tries the usual lines, and then each that the range names and the one after it, which may be newer than mutbox.
func allowedLine(allowed string, lines []string) (line string, isRead bool) {
	constraint, err := semver.NewConstraint(allowed)
	if err != nil {
		return "", false
	}
	named := anyVersion.FindAllString(allowed, -1)
	for _, text := range named {
		if v, err := semver.NewVersion(text); err != nil {
			continue
		} else if strings.Contains(lines[0], ".") {
			lines = append(slices.Clip(lines), fmt.Sprintf("%d.%d", v.Major(), v.Minor()), fmt.Sprintf("%d.%d", v.Major(), v.Minor()+1))
		} else {
			lines = append(slices.Clip(lines), fmt.Sprint(v.Major()), fmt.Sprint(v.Major()+1))
		}
	}
	for _, line := range lines {
		latest := line + strings.Repeat(".99", 2-strings.Count(line, "."))
		for _, release := range append(named, latest) {
			if v, err := semver.NewVersion(release); err == nil && strings.Count(release, ".") == 2 && strings.HasPrefix(release, line+".") && constraint.Check(v) {
				return line, true
			}
		}
	}
	return "", true
}

var (
	compatibleRelease = regexp.MustCompile(`~[=>]\s*(\d+\.\d+\.)`)
	// releaseSuffix matches what follows the numbers of a pre-release, as in 3.15.0rc1 and 3.5.0.preview1.
	releaseSuffix = regexp.MustCompile(`(\d)[.-]?(a|b|rc|dev|post|pre|preview)\.?\d*\b`)
	npmOperators  = strings.NewReplacer("===", "=", "==", "=", "~=", "^", "~>", "^")
)

// AsNpmRange translates a range of PEP 440, Poetry or RubyGems. With three numbers, ~= and ~> hold the second too.
func AsNpmRange(allowed string) string {
	return strings.Trim(npmOperators.Replace(compatibleRelease.ReplaceAllString(releaseSuffix.ReplaceAllString(allowed, "$1"), "~$1")), ", ")
}
