package recipe

import (
	"cmp"
	"path"
	"regexp"

	"mutbox/images"
)

var (
	cargoManifest = regexp.MustCompile(`/(Cargo\.(toml|lock)|\.cargo/config(\.toml)?)$`)
	rustFile      = regexp.MustCompile(`\.rs$`)
	rustChannel   = regexp.MustCompile(`(?m)^\s*channel\s*=\s*["'](\d+\.\d+(?:\.\d+)?)["']`)
)

func (p *planner) rust(dir string) {
	channel := capture(rustChannel, p.text(p.first(dir, "rust-toolchain", "rust-toolchain.toml")))
	p.Script, p.Base, p.Args = "rust", "rust:"+cmp.Or(channel, p.pinned(dir, "rust", "rust-toolchain"), "1"), []string{path.Dir(p.first(dir, "Cargo.toml"))}
	p.Env, p.Bins = []string{"CARGO_HOME=" + images.Prefix + "/cargo"}, []string{images.Prefix + "/bin"}
	p.Installs = "the crates in " + cmp.Or(p.first(dir, "Cargo.lock"), p.first(dir, "Cargo.toml"), "Cargo.toml")
	// Cargo refuses a manifest whose targets have no files.
	p.Stubs = p.matching(rustFile)
	p.take(p.matching(cargoManifest)...)
}
