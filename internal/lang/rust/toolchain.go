package rust

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// secretSetting matches what may be a credential in Cargo's config.
var secretSetting = regexp.MustCompile(`(?i)token|password|secret|://[^/\s]*@|\benv\s*[].=]`)

// findToolchain finds the toolchain for the crate or workspace in dir.
func (d *detector) findToolchain(dir string) (*lang.Toolchain, error) {
	t := &lang.Toolchain{Runtime: "rust"}
	t.AdjustEnv = func(box lang.Box, env lang.Env) lang.Env {
		return env.With("CARGO_TARGET_DIR", path.Join(box.Paths().Cache, "target"))
	}
	// No test reads debug information, and the linker spends most of its time on it.
	t.Defaults = []string{"CARGO_NET_OFFLINE=true", "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0", "CARGO_BUILD_JOBS=4", "CARGO_TERM_COLOR=never"}
	if !d.Options.Borrows() {
		return t, nil
	}
	program, err := findCargo(d.Options, dir)
	if err != nil {
		return nil, err
	}
	said, err := d.Ask(nil, program, "--version")
	if err != nil {
		return nil, err
	}
	if words := strings.Fields(said[0]); len(words) > 1 {
		t.Runtime += " " + words[1]
	}
	cargoHome := lang.FolderOf("CARGO_HOME", ".cargo")
	t.MountInstallation(program)
	t.MountLocked(filepath.Join(cargoHome, "registry"), filepath.Join(cargoHome, "git"))
	if d.NearestText(dir, "Cargo.lock") == "" {
		t.Watched = append(t.Watched, filepath.Join(cargoHome, "registry", "index"), filepath.Join(cargoHome, "git", "db"))
	}
	mountCargoConfig(t, cargoHome)
	t.Bins = []string{filepath.Dir(program)}
	if paths.Leads(filepath.Join(cargoHome, "registry")) || paths.Leads(filepath.Join(cargoHome, "git")) {
		t.Defaults = append(t.Defaults, "CARGO_HOME="+cargoHome)
	}
	return t, nil
}

// mountCargoConfig shows the user's config, which may name a mirror that the registry's folders are called after.
func mountCargoConfig(t *lang.Toolchain, cargoHome string) {
	for _, name := range []string{"config.toml", "config"} {
		name = filepath.Join(cargoHome, name)
		if text, err := os.ReadFile(name); err == nil && secretSetting.Match(text) {
			t.Notices = append(t.Notices, name+" may hold credentials, so the sandbox does not get it; --mount adds it")
		} else {
			t.Mount(name)
		}
	}
}

var hostSuffix = regexp.MustCompile(`^(-[a-z].*)?$`)

// findCargo chooses as rustup would, but never installs a toolchain or takes one from the project.
func findCargo(options *project.Options, dir string) (string, error) {
	cargo, err := lang.Require(options, "cargo", "Rust")
	if err != nil {
		return "", err
	}
	rustupHome := lang.FolderOf("RUSTUP_HOME", ".rustup")
	proxy, _ := os.Stat(cargo)
	if rustup, err := os.Stat(filepath.Join(filepath.Dir(cargo), "rustup")); err != nil || !os.SameFile(proxy, rustup) {
		return filepath.EvalSymlinks(cargo)
	}
	var settings struct {
		Default   string `toml:"default_toolchain"`
		Overrides map[string]string
	}
	text, _ := os.ReadFile(filepath.Join(rustupHome, "settings.toml"))
	_ = toml.Unmarshal(text, &settings) // without them no toolchain is chosen, which is said below
	channel := cmp.Or(os.Getenv("RUSTUP_TOOLCHAIN"), pinnedChannel(options, dir, settings.Overrides), settings.Default)
	installed, _ := os.ReadDir(filepath.Join(rustupHome, "toolchains"))
	isChannel := func(entry os.DirEntry) bool {
		rest, ok := strings.CutPrefix(entry.Name(), channel)
		return ok && hostSuffix.MatchString(rest)
	}
	if at := slices.IndexFunc(installed, isChannel); at >= 0 {
		return filepath.EvalSymlinks(filepath.Join(rustupHome, "toolchains", installed[at].Name(), "bin", "cargo"))
	}
	return "", fault.Refuse("the Rust toolchain %.80q is not installed", channel).WithHint("add it with rustup toolchain install")
}

// pinnedChannel returns the nearest of rustup's overrides and the project's toolchain files.
func pinnedChannel(options *project.Options, dir string, overrides map[string]string) string {
	for folder := filepath.Join(options.Root, dir); ; folder = filepath.Dir(folder) {
		if overrides[folder] != "" || folder == "/" {
			return overrides[folder]
		}
		for _, name := range []string{"rust-toolchain", "rust-toolchain.toml"} {
			if text, err := project.ReadText(folder, name); err == nil {
				return channelIn(strings.TrimSpace(text))
			}
		}
	}
}

func channelIn(text string) string {
	var file struct{ Toolchain struct{ Channel string } }
	if toml.Unmarshal([]byte(text), &file) != nil {
		return text
	}
	return file.Toolchain.Channel
}
