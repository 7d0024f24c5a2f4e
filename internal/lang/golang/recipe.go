package recipe

import (
	"cmp"
	"go/version"
	"path"
	"regexp"
	"strings"

	"mutbox/images"
	"mutbox/internal/toolchain"
)

// oldestGo is the oldest image that is chosen. A go line is only a floor, so an older one gets the latest.
const oldestGo = "go1.21"

var (
	goManifest = regexp.MustCompile(`/(go\.(mod|sum|work|work\.sum)|vendor/modules\.txt)$`)
	goRelease  = regexp.MustCompile(`(?m)^(?:go |toolchain go)\s*(\d+\.\d+)`)
)

func (p *planner) golang(dir string) {
	manifest, release := cmp.Or(p.first(dir, "go.work"), p.first(dir, "go.mod")), "go1"
	for _, line := range goRelease.FindAllStringSubmatch(p.text(manifest), -1) {
		if named := "go" + line[1]; version.Compare(named, oldestGo) >= 0 && version.Compare(named, release) > 0 {
			release = named
		}
	}
	p.Script, p.Base, p.Args = "go", "golang:"+strings.TrimPrefix(release, "go"), []string{path.Dir(cmp.Or(p.first(dir, "go.mod"), manifest))}
	p.Env = []string{"GOMODCACHE=" + images.Prefix + "/modules", "GOTOOLCHAIN=local", toolchain.StandardCache + "=" + images.Prefix + "/standard"}
	p.Installs = "the modules in " + cmp.Or(manifest, "go.mod")
	p.take(p.matching(goManifest)...)
}
