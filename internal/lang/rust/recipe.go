package rust

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"mutbox/images"
	"mutbox/internal/lang"
)

var (
	cargoManifest = regexp.MustCompile(`/(Cargo\.(toml|lock)|\.cargo/config(\.toml)?)$`)
	rustFile      = regexp.MustCompile(`\.rs$`)
	numbered      = regexp.MustCompile(`^(\d+\.\d+(?:\.\d+)?)(?:$|-(?:x86_64|aarch64)-)`)
	stable        = regexp.MustCompile(`^(|latest|system|stable(-[a-z].*)?)$`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, dir string) {
	p.Base, p.Args = "rust:"+rustRelease(p, dir), []string{path.Dir(p.Tree.NearestFile(dir, "Cargo.toml"))}
	p.Env, p.Bins = []string{"CARGO_HOME=" + images.Prefix + "/cargo"}, []string{images.Prefix + "/bin"}
	p.Installs = "the crates in " + cmp.Or(p.Tree.NearestFile(dir, "Cargo.lock"), p.Tree.NearestFile(dir, "Cargo.toml"), "Cargo.toml")
	// Cargo refuses a manifest whose targets have no files.
	p.Stubs = p.Matching(rustFile)
	p.Take(p.Matching(cargoManifest)...)
	p.Args[0] = p.TakeNeighbours(cargoManifest, rustFile, p.Args[0])
}

// rustRelease returns the tag of the base image. The official images have stable releases only.
func rustRelease(p *lang.RecipeBuilder, dir string) string {
	file := p.Tree.NearestFile(dir, "rust-toolchain", "rust-toolchain.toml")
	for _, request := range append([]lang.Request{{File: file, Text: channelIn(strings.TrimSpace(p.Text(file)))}}, p.Requests(dir, "rust")...) {
		if release := lang.Capture(numbered, request.Text); release != "" {
			return release
		} else if !stable.MatchString(request.Text) {
			p.RefuseVersion(request, "no official image has")
		}
	}
	return "1"
}
