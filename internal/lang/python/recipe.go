package recipe

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/mutators"
)

var (
	// pythonLines are in the order of preference.
	pythonLines = []string{"3.13", "3.12", "3.14", "3.11", "3.10"}
	pep440      = strings.NewReplacer("===", "=", "==", "=", "~=", "^")
	// With three numbers, ~= holds the second too.
	samePatchLine = regexp.MustCompile(`~=\s*(\d+\.\d+\.)`)
	minorOnly     = regexp.MustCompile(`^(3\.\d+)`)
	pipfilePins   = regexp.MustCompile(`(?m)^python_(?:full_)?version\s*=\s*["']([\d.]+)`)

	requirementFile = regexp.MustCompile(`(?i)^(?:requirements[-_./](\w+)|(\w+)[-_/]requirements)\.txt$`)
	included        = regexp.MustCompile(`(?m)^\s*(?:-[rc]\s*|--(?:requirement|constraint)[ =]+|(?:\./))(\S+\.(?:txt|in|pip|whl|tar\.gz))`)
	localFolder     = regexp.MustCompile(`^\s*(?:-e\s*|--editable[ =]+)?(?:file:)?\.[\w./-]*(?:\[.*\])?\s*(?:#.*)?$`)
)

func (p *planner) python(string) {
	top, dirs := p.readPython("."), []string{"."}
	for _, found := range p.tree.Packages[mutators.Python] {
		if found.Dir != "." && found.Dir != "" {
			dirs = append(dirs, found.Dir)
		}
	}
	p.Script, p.Base = "python", "python:"+p.pythonVersion(top)
	p.Env = []string{"VIRTUAL_ENV=" + images.Prefix + "/venv"}
	p.Bins = []string{images.Prefix + "/venv/bin", "/.mutbox/cache/own/bin"}
	locked := p.pythonLock(top, dirs)

	needs, own := []string{"pytest"}, map[string]bool{}
	if checker := strings.ToLower(p.options.TypeChecker); slices.Contains([]string{"mypy", "ty", "pyright"}, checker) {
		needs = append(needs, strings.Replace(checker, "pyright", "pyright[nodejs]", 1))
	}
	var installable []string
	for _, dir := range dirs {
		manifest := p.readPython(dir)
		if own[canonical(manifest.Project.Name)] = true; !locked {
			needs = append(needs, manifest.dependencies()...)
		}
		if builders := manifest.builders(); builders != nil {
			needs, installable = append(needs, builders...), append(installable, dir)
		}
	}
	needs = slices.DeleteFunc(needs, func(need string) bool { return own[canonical(capture(requirementName, need))] })
	slices.Sort(needs)
	needs = slices.Compact(needs)
	p.Files["mutbox-requirements.txt"] = []byte(strings.Join(needs, "\n") + "\n")
	p.Installs += strings.Join(needs, ", ")
	if installable != nil {
		p.Setup = append([]string{"sh", images.Prefix + "/recipes/python-setup.sh"}, installable...)
	}
}

func (p *planner) pythonVersion(top *pythonManifest) string {
	poetry, _ := top.Tool.Poetry.Dependencies["python"].(string)
	return cmp.Or(
		capture(minorOnly, capture(leadingVersion, p.options.Python)),
		capture(minorOnly, p.pinned(".", "python", ".python-version")),
		capture(minorOnly, capture(pipfilePins, p.text("Pipfile"))),
		fitting(pep440.Replace(samePatchLine.ReplaceAllString(cmp.Or(top.Project.RequiresPython, poetry), "~$1")), pythonLines...),
	)
}

// pythonLock chooses the script's arguments, and reports whether a lock file stands for all declared dependencies.
func (p *planner) pythonLock(top *pythonManifest, dirs []string) bool {
	poetry := top.Tool.Poetry
	options := func(tool, groupFlag, extraFlag string, groups, extras []string) {
		p.Args = []string{tool}
		for _, name := range top.forTests(groups, extras) {
			if slices.Contains(groups, name) {
				p.Args = append(p.Args, groupFlag+"="+name)
			}
			if slices.Contains(extras, name) {
				p.Args = append(p.Args, extraFlag+"="+name)
			}
		}
		for _, dir := range dirs {
			p.take(path.Join(dir, "pyproject.toml"))
		}
		p.take(tool + ".lock")
		p.Installs = "what " + tool + " has locked, and "
	}
	groups, extras := slices.Sorted(maps.Keys(top.Groups)), slices.Sorted(maps.Keys(top.Project.Extras))
	switch {
	case p.tree.Has("uv.lock"):
		options("uv", "--group", "--extra", groups, extras)
	case p.tree.Has("poetry.lock") || len(poetry.Dependencies) > 0:
		if groups = slices.AppendSeq(groups, maps.Keys(poetry.Group)); poetry.Dev != nil {
			groups = append(groups, "dev")
		}
		options("poetry", "--with", "--extras", groups, slices.AppendSeq(extras, maps.Keys(poetry.Extras)))
	case p.tree.Has("Pipfile.lock"):
		p.Args, p.Installs = []string{"pipenv"}, "what pipenv has locked, and "
		p.take("Pipfile", "Pipfile.lock")
	default:
		p.Args = []string{"pip"}
		for _, name := range p.requirementFiles() {
			p.Args, p.Installs = append(p.Args, name), p.Installs+name+", "
			p.takeRequirements(name)
		}
		return false
	}
	return true
}

var testsName, devName = regexp.MustCompile(`(?i)^(unit[-_]?)?test(s|ing)?$`), regexp.MustCompile(`(?i)^dev(elop(ment)?)?$`)

// forTests picks the groups, extras or files that are for testing, or else those for development.
func forTests(lists ...[]string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	wanted := testsName
	if !slices.ContainsFunc(names, testsName.MatchString) {
		wanted = devName
	}
	return slices.DeleteFunc(names, func(name string) bool { return !wanted.MatchString(name) })
}

func (p *planner) requirementFiles() (names []string) {
	if p.tree.Has("requirements.txt") {
		names = append(names, "requirements.txt")
	}
	byPurpose := map[string][]string{}
	for _, name := range p.tree.Files {
		if match := requirementFile.FindStringSubmatch(name); match != nil {
			byPurpose[match[1]+match[2]] = append(byPurpose[match[1]+match[2]], name)
		}
	}
	for _, purpose := range forTests(slices.Collect(maps.Keys(byPurpose))) {
		names = append(names, byPurpose[purpose]...)
	}
	return names
}

// takeRequirements follows what a file includes, and drops the lines that would install the project itself.
func (p *planner) takeRequirements(name string) {
	if _, taken := p.Files[name]; taken || !p.tree.Has(name) {
		return
	}
	if p.take(name); strings.HasSuffix(name, ".whl") || strings.HasSuffix(name, ".gz") {
		return
	}
	lines := slices.DeleteFunc(strings.Split(p.text(name), "\n"), func(line string) bool {
		return localFolder.MatchString(line) && !included.MatchString(line)
	})
	p.Files[name] = []byte(strings.Join(lines, "\n"))
	for _, line := range lines {
		if other := capture(included, line); other != "" {
			// pip takes an included file from beside this one, and an archive from its working folder.
			p.takeRequirements(path.Join(path.Dir(name), other))
			p.takeRequirements(path.Clean(other))
		}
	}
}
