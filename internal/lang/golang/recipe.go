package golang

import (
	"cmp"
	"go/version"
	"path"
	"regexp"
	"strings"

	"mutbox/images"
	"mutbox/internal/lang"
)

// oldestGo is the oldest image that is chosen. A go line is only a floor, so an older one gets the latest.
const oldestGo = "go1.21"

var (
	goManifest  = regexp.MustCompile(`/(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$`)
	releaseLine = regexp.MustCompile(`(?m)^(?:go |toolchain go)\s*(\d+\.\d+)`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, dir string) {
	manifest, release := cmp.Or(p.Tree.NearestFile(dir, "go.work"), p.Tree.NearestFile(dir, "go.mod")), "go1"
	for _, line := range releaseLine.FindAllStringSubmatch(p.Text(manifest), -1) {
		if named := "go" + line[1]; version.Compare(named, oldestGo) >= 0 && version.Compare(named, release) > 0 {
			release = named
		}
	}
	p.Base, p.Args = "golang:"+strings.TrimPrefix(release, "go"), []string{path.Dir(cmp.Or(p.Tree.NearestFile(dir, "go.mod"), manifest))}
	p.Env = []string{"GOMODCACHE=" + images.Prefix + "/modules", "GOTOOLCHAIN=local", standardCache + "=" + images.Prefix + "/standard"}
	p.Installs = "the modules in " + cmp.Or(manifest, "go.mod")
	p.Take(p.Matching(goManifest)...)
	p.Args[0] = p.TakeNeighbours(goManifest, nil, p.Args[0])
}
