package ruby

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/project"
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
func findToolchain(ctx context.Context, options *project.Options, tree *project.Tree, dir string) (*lang.Toolchain, error) {
	// Each worker is a process already.
	pairs := []string{"PARALLEL_WORKERS=1", "DISABLE_SPRING=1", "DISABLE_BOOTSNAP=1"}
	t := &lang.Toolchain{Name: "ruby", Env: lang.DefaultEnv(nil, pairs...)}
	if !options.Borrows() {
		return t, nil
	}
	program := lang.LookUp(options, "ruby")
	if program == "" {
		return nil, lang.Missing("ruby", "Ruby")
	}
	// With these, Ruby would load files of the project's choosing.
	env := []string{"RUBYOPT=", "RUBYLIB=", "RUBYGEMS_GEMDEPS="}
	if match := rubyVersion.FindStringSubmatch(lang.NearestText(options, dir, ".ruby-version")); match != nil {
		env = append(env, "RBENV_VERSION="+match[1], "ASDF_RUBY_VERSION="+match[1], "MISE_RUBY_VERSION="+match[1])
	}
	said, err := lang.Ask(ctx, options, env, program, "-e", rubyQuestion)
	if err != nil {
		return nil, err
	}
	if len(said) < 4 {
		return nil, fault.Refuse("%s does not answer as Ruby does", program)
	}
	interpreter, gemHome, gemPath := said[1], said[2], said[3:]
	t.Name += " " + said[0]
	t.MountInstallation(interpreter)
	var bins []string
	for _, gems := range gemPath {
		mountGems(t, gems)
		bins = append(bins, filepath.Join(gems, "bin"))
	}
	for _, installed := range tree.Dependencies {
		if filepath.Base(installed) == "bundle" {
			t.Mounts, t.Watched = append(t.Mounts, filepath.Join(options.Root, installed)), append(t.Watched, filepath.Join(options.Root, installed))
		}
	}
	pairs = append(pairs, "GEM_HOME="+gemHome, "GEM_PATH="+strings.Join(gemPath, ":"))
	if bundle := os.Getenv("BUNDLE_PATH"); bundle != "" {
		t.Mount(bundle)
		pairs = append(pairs, "BUNDLE_PATH="+bundle)
	}
	t.Env = lang.DefaultEnv(append(bins, filepath.Dir(interpreter)), pairs...)
	return t, nil
}
