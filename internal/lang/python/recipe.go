package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/lang"
	"mutbox/internal/lang/python/interpreter"
	"mutbox/mutators"
)

var (
	requirementFile = regexp.MustCompile(`(?i)^(?:requirements[-_./](\w+)|(\w+)[-_/]requirements)\.txt$`)
	included        = regexp.MustCompile(`(?m)^\s*(?:-[rc]\s*|--(?:requirement|constraint)[ =]+|(?:\./))(\S+\.(?:txt|in|pip|whl|tar\.gz))`)
	localFolder     = regexp.MustCompile(`^\s*(?:-e\s*|--editable[ =]+)?(?:file:)?\.[\w./-]*(?:\[.*\])?\s*(?:#.*)?$`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, _ string) {
	top, dirs := readManifest(p, "."), []string{"."}
	for _, found := range p.Tree.Packages[mutators.Python] {
		if found.Dir != "." && found.Dir != "" {
			dirs = append(dirs, found.Dir)
		}
	}
	p.Base = "python:" + pythonVersion(p, top)
	p.Env = []string{"VIRTUAL_ENV=" + images.Prefix + "/venv"}
	p.Bins = []string{images.Prefix + "/venv/bin", "/.mutbox/cache/own/bin"}
	locked := chooseLock(p, top, dirs)

	needs, own := []string{"pytest"}, map[string]bool{}
	if checker := strings.ToLower(p.Options.TypeChecker); slices.ContainsFunc(info.TypeCheckers, func(c lang.TypeChecker) bool { return c.Name == checker }) {
		needs = append(needs, strings.Replace(checker, "pyright", "pyright[nodejs]", 1))
	}
	var installable []string
	for _, dir := range dirs {
		manifest := readManifest(p, dir)
		if own[interpreter.Canonical(manifest.Project.Name)] = true; !locked {
			needs = append(needs, manifest.dependencies()...)
		}
		if builders := manifest.builders(); builders != nil {
			needs, installable = append(needs, builders...), append(installable, dir)
		}
	}
	needs = slices.DeleteFunc(needs, func(need string) bool { return own[packageOf(need)] })
	slices.Sort(needs)
	needs = slices.Compact(needs)
	p.Files["mutbox-requirements.txt"] = []byte(strings.Join(needs, "\n") + "\n")
	p.Installs += strings.Join(needs, ", ")
	p.Setup = append([]string{"sh", images.SetupPath}, installable...)
}

// chooseLock chooses the script's arguments, and reports whether a lock file stands for all declared dependencies.
func chooseLock(p *lang.RecipeBuilder, top *manifest, dirs []string) bool {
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
			p.Take(path.Join(dir, "pyproject.toml"))
		}
		p.Take(tool + ".lock")
		p.Installs = "what " + tool + " has locked, and "
	}
	groups, extras := slices.Sorted(maps.Keys(top.Groups)), slices.Sorted(maps.Keys(top.Project.Extras))
	switch {
	case p.Tree.Has("uv.lock"):
		options("uv", "--group", "--extra", groups, extras)
	case p.Tree.Has("poetry.lock") || len(poetry.Dependencies) > 0:
		if groups = slices.AppendSeq(groups, maps.Keys(poetry.Group)); poetry.Dev != nil {
			groups = append(groups, "dev")
		}
		options("poetry", "--with", "--extras", groups, slices.AppendSeq(extras, maps.Keys(poetry.Extras)))
	case p.Tree.Has("Pipfile.lock"):
		p.Args, p.Installs = []string{"pipenv"}, "what pipenv has locked, and "
		p.Take("Pipfile", "Pipfile.lock")
	default:
		p.Args = []string{"pip"}
		for _, name := range requirementFiles(p) {
			p.Args, p.Installs = append(p.Args, name), p.Installs+name+", "
			takeRequirements(p, name)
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

func requirementFiles(p *lang.RecipeBuilder) (names []string) {
	if p.Tree.Has("requirements.txt") {
		names = append(names, "requirements.txt")
	}
	byPurpose := map[string][]string{}
	for _, name := range p.Tree.Files {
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
func takeRequirements(p *lang.RecipeBuilder, name string) {
	if _, taken := p.Files[name]; taken || !p.Tree.Has(name) {
		return
	}
	if p.Take(name); strings.HasSuffix(name, ".whl") || strings.HasSuffix(name, ".gz") {
		return
	}
	lines := slices.DeleteFunc(strings.Split(p.Text(name), "\n"), func(line string) bool {
		return localFolder.MatchString(line) && !included.MatchString(line)
	})
	p.Files[name] = []byte(strings.Join(lines, "\n"))
	for _, line := range lines {
		if other := lang.Capture(included, line); other != "" {
			// pip takes an included file from beside this one, and an archive from its working folder.
			takeRequirements(p, path.Join(path.Dir(name), other))
			takeRequirements(p, path.Clean(other))
		}
	}
}
