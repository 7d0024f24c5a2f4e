package python

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"mutbox/internal/lang"
	"mutbox/internal/lang/python/interpreter"
)

var (
	// pythonLines are in the order of preference.
	pythonLines = []string{"3.13", "3.12", "3.14", "3.11", "3.10"}
	minorOnly   = regexp.MustCompile(`^(?:c?python[-@]?)?3\.(\d+)\b`)
	// otherBuild matches the names of what the official images do not have. A name such as "system" asks for no version.
	otherBuild     = regexp.MustCompile(`^(pypy|graalpy|jython|ironpython|micropython|pyston|\w*conda|miniforge|mambaforge|2\b|3\.\d+(\.\d+)?t)|\+freethreaded`)
	pipfilePins    = regexp.MustCompile(`(?m)^python_(?:full_)?version\s*=\s*["']([\d.]+)`)
	pythonRequires = regexp.MustCompile(`(?m)\bpython_requires\s*=\s*(?:["']([^"'{%\n]+)["']\s*[,)\n]|([<>=!~][^\n#]*))`)
)

// pythonVersion returns the release line of the base image, such as "3.13".
func pythonVersion(p *lang.RecipeBuilder, top *manifest) string {
	request, line := pinnedPython(p)
	if line == "" {
		request = requiredPython(p, top)
		line = p.LineFor(request, lang.AsNpmRange(request.Text), pythonLines...)
	}
	if minor, _ := strconv.Atoi(lang.Capture(minorOnly, line)); minor < interpreter.OldestMinor {
		p.RefuseVersion(request, fmt.Sprintf("is older than the 3.%d that mutbox needs", interpreter.OldestMinor))
	}
	return line
}

// pinnedPython returns the first request for one release line, or no line.
func pinnedPython(p *lang.RecipeBuilder) (request lang.Request, line string) {
	requests := append([]lang.Request{{File: "--python", Text: p.Options.Python}}, p.Requests(".", "python", ".python-version")...)
	for _, request := range append(requests, lang.Request{File: "Pipfile", Text: lang.Capture(pipfilePins, p.Text("Pipfile"))}) {
		if otherBuild.MatchString(request.Text) {
			p.RefuseVersion(request, "no official image has")
		} else if minor := lang.Capture(minorOnly, request.Text); minor != "" {
			return request, "3." + minor
		}
	}
	return lang.Request{}, ""
}

// requiredPython returns the range of versions that the project's manifest allows.
func requiredPython(p *lang.RecipeBuilder, top *manifest) lang.Request {
	poetry, _ := top.Tool.Poetry.Dependencies["python"].(string)
	if allowed := cmp.Or(top.Project.RequiresPython, poetry); allowed != "" {
		return lang.Request{File: "pyproject.toml", Text: allowed}
	}
	for _, name := range []string{"setup.cfg", "setup.py"} {
		if match := pythonRequires.FindStringSubmatch(p.Text(name)); match != nil {
			return lang.Request{File: name, Text: match[1] + match[2]}
		}
	}
	return lang.Request{}
}
