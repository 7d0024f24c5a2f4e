package cargo

import (
	_ "embed"
	"path"

	"mutbox/internal/lang"
)

//go:embed rustc.sh
var wrapper []byte

const wrapperPath = "rust/rustc"

// Overlay holds the compiler's wrapper.
var Overlay = map[string][]byte{wrapperPath: wrapper}

// WithoutLints turns off the lints of the project's crates, wherever their levels are set.
func WithoutLints(env func(lang.Box) lang.Env) func(lang.Box) lang.Env {
	return func(box lang.Box) lang.Env {
		paths, usual := box.Paths(), env(box)
		return usual.With("MUTBOX_CRATES", paths.Root).With("MUTBOX_RUSTC_WRAPPER", usual.Get("RUSTC_WRAPPER")).
			With("MUTBOX_CFGS", path.Join(paths.Cache, cfgsFile)).With("RUSTC_WRAPPER", path.Join(paths.Tools, wrapperPath))
	}
}
