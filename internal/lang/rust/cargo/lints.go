package cargo

import (
	_ "embed"
	"path"

	"mutbox/internal/lang"
)

//go:embed rustc.sh
var wrapper []byte

const wrapperPath = "rust/rustc"

// TurnOffLints wraps the compiler, so that the project's crates have no lints, wherever their levels are set.
func TurnOffLints(s *lang.Suite) {
	s.Overlay[wrapperPath] = wrapper
	env := s.Plain.Env
	s.Plain.Env = func(box lang.Box) lang.Env {
		paths, usual := box.Paths(), env(box)
		return usual.With("MUTBOX_CRATES", paths.Root).With("MUTBOX_RUSTC_WRAPPER", usual.Get("RUSTC_WRAPPER")).
			With("MUTBOX_CFGS", path.Join(paths.Cache, cfgsFile)).With("RUSTC_WRAPPER", path.Join(paths.Tools, wrapperPath))
	}
}
