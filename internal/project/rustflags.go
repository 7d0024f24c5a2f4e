package project

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/config"
)

var (
	givenCfg = regexp.MustCompile(`(?:--cfg|rustc-cfg)[\s"',=\[]*(\w*)`)
	// ownModule shows a build script of several files.
	ownModule = regexp.MustCompile(`\bmod\s+\w+\s*;|include!`)
)

// findCfgs notes the names that the compiler's flags or a build script may set for each crate.
func (t *Tree) findCfgs(cfg *config.Config, inOrder []*crate) {
	// A script or an image may pass any flag, and so may a subcommand such as cargo fuzz.
	if cfg.Image != "" || len(cfg.Command) > 0 && (len(cfg.Command) < 2 || path.Base(cfg.Command[0]) != "cargo" || cfg.Command[1] != "test") {
		return
	}
	flags := slices.Concat(cfg.Command, cfg.PassEnv)
	for _, name := range cfg.PassEnv {
		flags = append(flags, os.Getenv(name))
	}
	home, _ := os.UserHomeDir()
	for _, name := range cargoConfigs {
		text, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), name)) // most users have none
		flags = append(flags, string(text))
	}
	for _, c := range inOrder {
		script := t.buildScript(c)
		if script != "" && (c.hasBuildDependencies() || ownModule.MatchString(script)) {
			continue
		}
		c.cfgs = []string{}
		for _, match := range givenCfg.FindAllStringSubmatch(strings.Join(flags, " ")+" "+t.cargoConfigsAbove(c.dir)+" "+script, -1) {
			c.cfgs = append(c.cfgs, match[1])
		}
		// The script puts a name together.
		if slices.ContainsFunc(c.cfgs, func(name string) bool { return name == "" || strings.Contains(script, "="+name+"{") }) {
			c.cfgs = nil
		}
	}
}

var cargoConfigs = []string{"config.toml", "config"}

func (t *Tree) cargoConfigsAbove(dir string) (all string) {
	for {
		for _, name := range cargoConfigs {
			text, _ := ReadText(t.Root, path.Join(dir, ".cargo", name))
			all += text + "\n"
		}
		if dir == "." {
			return all
		}
		dir = path.Dir(dir)
	}
}

func (c *crate) hasBuildDependencies() bool {
	platforms, _ := c.manifest.at("target").(map[string]any)
	for platform := range platforms {
		if c.manifest.at("target", platform, "build-dependencies") != nil {
			return true
		}
	}
	return c.manifest.at("build-dependencies") != nil
}
