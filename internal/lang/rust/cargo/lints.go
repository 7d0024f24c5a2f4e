package cargo

import (
	"path"
	"strings"

	"mutbox/internal/lang"
)

// TurnOffLints wraps the compiler, so that the project's crates have no lints, wherever their levels are set.
func TurnOffLints(s *lang.Suite) {
	addScripts(s)
	env := s.Plain.Env
	s.Plain.Env = func(box lang.Box) lang.Env {
		// rustdoc reads a crate to find its examples, and has some lints of its own then. The examples keep theirs.
		paths, usual := box.Paths(), withRustdocFlag(env(box), "--cap-lints=allow")
		return usual.With("MUTBOX_CRATES", paths.Root).With("MUTBOX_RUSTC_WRAPPER", usual.Get("RUSTC_WRAPPER")).
			With("MUTBOX_CFGS", path.Join(paths.Cache, cfgsFile)).With("RUSTC_WRAPPER", scriptIn(box, "rustc.sh"))
	}
}

// withRustdocFlag adds a flag to those that the user gives. Cargo joins the second variable to its config, and the first replaces both.
func withRustdocFlag(env lang.Env, flag string) lang.Env {
	name := "RUSTDOCFLAGS"
	if env.Get(name) == "" {
		name = "CARGO_BUILD_RUSTDOCFLAGS"
	}
	return env.With(name, strings.TrimSpace(env.Get(name)+" "+flag))
}
