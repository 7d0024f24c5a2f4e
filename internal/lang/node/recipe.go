package recipe

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/images"
)

var (
	// nodeLines are in the order of preference.
	nodeLines    = []string{"22", "24", "20", "26", "18", "16"}
	nodeSettings = regexp.MustCompile(`/(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|patches/.*\.patch|\.yarn/(releases|plugins)/.*js)$`)
	packageFile  = regexp.MustCompile(`/package\.json$`)
	localArchive = regexp.MustCompile(`"file:([^"]+\.(?:tgz|tar\.gz))"`)
	managerPin   = regexp.MustCompile(`^(?:pnpm|yarn)@(\d+\.\d+\.\d+)`)
	pnpmFormat   = regexp.MustCompile(`lockfileVersion: ['"]?(\d+)`)
)

func (p *planner) node(dir string) {
	lock := p.first(dir, "pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json")
	top := path.Dir(cmp.Or(lock, p.first(dir, "package.json"), "package.json"))
	var manifest struct {
		PackageManager string
		Engines        struct{ Node string }
	}
	_ = json.Unmarshal([]byte(p.text(path.Join(top, "package.json"))), &manifest) // the package manager will say what is wrong
	p.Script, p.Base = "node", "node:"+cmp.Or(p.pinned(dir, "node|nodejs", ".nvmrc", ".node-version"), fitting(manifest.Engines.Node, nodeLines...))
	p.Bins, p.Setup = []string{images.Prefix + "/manager/bin"}, []string{"sh", images.Prefix + "/recipes/node-setup.sh"}
	p.Installs = "the packages in " + cmp.Or(lock, path.Join(top, "package.json"))

	pin := capture(managerPin, manifest.PackageManager)
	switch path.Base(lock) {
	case "pnpm-lock.yaml":
		major := map[string]string{"5": "7", "6": "8"}[capture(pnpmFormat, p.text(lock))]
		p.Args = []string{top, "pnpm", "pnpm@" + cmp.Or(pin, major, "9")}
	case "yarn.lock":
		if p.Args = []string{top, "yarn", "yarn@" + cmp.Or(pin, "1")}; strings.Contains(p.text(lock), "\n__metadata:") {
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
	p.take(slices.Concat([]string{lock}, p.matching(nodeSettings))...)
	for _, name := range p.matching(packageFile) {
		p.takePackage(name)
	}
}

// takePackage drops the scripts, which would need the sources, and which change more often than the dependencies.
func (p *planner) takePackage(name string) {
	p.take(name)
	for _, archive := range localArchive.FindAllStringSubmatch(p.text(name), -1) {
		p.take(path.Join(path.Dir(name), archive[1]))
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(p.Files[name], &fields) == nil {
		delete(fields, "scripts")
		p.Files[name], _ = json.Marshal(fields) // it was JSON a moment ago
	}
}
