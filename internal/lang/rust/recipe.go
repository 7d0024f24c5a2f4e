package rust

import (
	"cmp"
	"path"
	"regexp"

	"mutbox/images"
	"mutbox/internal/lang"
)

var (
	cargoManifest = regexp.MustCompile(`/(Cargo\.(toml|lock)|\.cargo/config(\.toml)?)$`)
	rustFile      = regexp.MustCompile(`\.rs$`)
	rustChannel   = regexp.MustCompile(`(?m)^\s*channel\s*=\s*["'](\d+\.\d+(?:\.\d+)?)["']`)
)

// Recipe says what a built environment installs.
func (Language) Recipe(p *lang.RecipeBuilder, dir string) {
	channel := lang.Capture(rustChannel, p.Text(p.Tree.NearestFile(dir, "rust-toolchain", "rust-toolchain.toml")))
	p.Base, p.Args = "rust:"+cmp.Or(channel, p.Pinned(dir, "rust", "rust-toolchain"), "1"), []string{path.Dir(p.Tree.NearestFile(dir, "Cargo.toml"))}
	p.Env, p.Bins = []string{"CARGO_HOME=" + images.Prefix + "/cargo"}, []string{images.Prefix + "/bin"}
	p.Installs = "the crates in " + cmp.Or(p.Tree.NearestFile(dir, "Cargo.lock"), p.Tree.NearestFile(dir, "Cargo.toml"), "Cargo.toml")
	// Cargo refuses a manifest whose targets have no files.
	p.Stubs = p.Matching(rustFile)
	p.Take(p.Matching(cargoManifest)...)
	p.Args[0] = p.TakeNeighbours(cargoManifest, rustFile, p.Args[0])
}
