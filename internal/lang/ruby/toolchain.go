package ruby

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
)

const rubyQuestion = "puts RUBY_VERSION, RbConfig.ruby, Gem.dir, Gem.path"

var rubyVersion = regexp.MustCompile(`^(?:ruby-)?(\d+(?:\.\d+)*)$`)

// mountGems adds the parts of a gem folder. The folder itself may be ~/.gem, which holds credentials.
func mountGems(t *lang.Toolchain, folder string) {
	for _, part := range []string{"bin", "bundler", "extensions", "gems", "specifications"} {
		t.Mount(filepath.Join(folder, part))
	}
}

// findToolchain finds the interpreter and the gems for the project in dir.
func (d *detector) findToolchain(dir string) (*lang.Toolchain, error) {
	// Each worker is a process already.
	t := &lang.Toolchain{Runtime: "ruby", Defaults: []string{"PARALLEL_WORKERS=1", "DISABLE_SPRING=1", "DISABLE_BOOTSNAP=1"}}
	if !d.Options.Borrows() {
		return t, nil
	}
	program, err := lang.Require(d.Options, "ruby", "Ruby")
	if err != nil {
		return nil, err
	}
	// With these, Ruby would load files of the project's choosing.
	env := []string{"RUBYOPT=", "RUBYLIB=", "RUBYGEMS_GEMDEPS="}
	if match := rubyVersion.FindStringSubmatch(d.NearestText(dir, ".ruby-version")); match != nil {
		env = append(env, "RBENV_VERSION="+match[1], "ASDF_RUBY_VERSION="+match[1], "MISE_RUBY_VERSION="+match[1])
	}
	said, err := d.Ask(env, program, "-e", rubyQuestion)
	if err != nil {
		return nil, err
	}
	if len(said) < 4 {
		return nil, fault.Refuse("%s does not answer as Ruby does", program)
	}
	interpreter, gemHome, gemPath := said[1], said[2], said[3:]
	t.Runtime += " " + said[0]
	t.MountInstallation(interpreter)
	for _, gems := range gemPath {
		mountGems(t, gems)
		t.Bins = append(t.Bins, filepath.Join(gems, "bin"))
	}
	for _, installed := range d.Tree.Dependencies {
		if filepath.Base(installed) == "bundle" {
			t.Mounts, t.Watched = append(t.Mounts, filepath.Join(d.Options.Root, installed)), append(t.Watched, filepath.Join(d.Options.Root, installed))
		}
	}
	t.Defaults = append(t.Defaults, "GEM_HOME="+gemHome, "GEM_PATH="+strings.Join(gemPath, ":"))
	if bundle := os.Getenv("BUNDLE_PATH"); bundle != "" {
		t.Mount(bundle)
		t.Defaults = append(t.Defaults, "BUNDLE_PATH="+bundle)
	}
	t.Bins = append(t.Bins, filepath.Dir(interpreter))
	return t, nil
}
