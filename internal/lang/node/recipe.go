package node

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/lang"
)

var (
	nodeSettings = regexp.MustCompile(`/(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|patches/.*\.patch|\.yarn/(releases|plugins)/.*js)$`)
	packageFile  = regexp.MustCompile(`/package\.json$`)
	localArchive = regexp.MustCompile(`"file:([^"]+\.(?:tgz|tar\.gz))"`)
	managerPin   = regexp.MustCompile(`^(?:pnpm|yarn)@(\d+\.\d+\.\d+)`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, dir string) {
	lock := p.Tree.NearestFile(dir, "pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json")
	top := path.Dir(cmp.Or(lock, p.Tree.NearestFile(dir, "package.json"), "package.json"))
	var manifest struct {
		PackageManager string
		Engines        struct{ Node string }
	}
	_ = json.Unmarshal([]byte(p.Text(path.Join(top, "package.json"))), &manifest) // the package manager will say what is wrong
	p.Base = "node:" + nodeRelease(p, dir, lang.Request{File: path.Join(top, "package.json"), Text: manifest.Engines.Node})
	p.Bins, p.Setup = []string{images.Prefix + "/manager/bin"}, []string{"sh", images.SetupPath}
	p.Installs = "the packages in " + cmp.Or(lock, path.Join(top, "package.json"))

	pin := lang.Capture(managerPin, manifest.PackageManager)
	switch path.Base(lock) {
	case "pnpm-lock.yaml":
		p.Args = []string{top, "pnpm", "pnpm@" + cmp.Or(pin, pnpmRelease(p, lock))}
	case "yarn.lock":
		if p.Args = []string{top, "yarn", "yarn@" + cmp.Or(pin, "1")}; strings.Contains(p.Text(lock), "\n__metadata:") {
			p.Args = []string{top, "berry", "@yarnpkg/cli-dist@" + cmp.Or(pin, "4")}
		}
	case ".":
		p.Args = []string{top, "unlocked"}
	default:
		p.Args = []string{top, "npm"}
	}
	if len(p.Args) > 2 {
		p.Installs += ", with " + p.Args[2]
	}
	p.Files[path.Join(top, "package.json")] = []byte("{}")
	p.Take(slices.Concat([]string{lock}, p.Matching(nodeSettings))...)
	for _, name := range p.Matching(packageFile) {
		takePackage(p, name)
	}
}

// takePackage drops the scripts, which would need the sources, and which change more often than the dependencies.
func takePackage(p *lang.RecipeBuilder, name string) {
	p.Take(name)
	for _, archive := range localArchive.FindAllStringSubmatch(p.Text(name), -1) {
		p.Take(path.Join(path.Dir(name), archive[1]))
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(p.Files[name], &fields) == nil {
		delete(fields, "scripts")
		p.Files[name], _ = json.Marshal(fields) // it was JSON a moment ago
	}
}
