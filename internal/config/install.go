package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/sandbox"
)

// Install holds the access and network that only the installation of a built environment gets.
type Install struct {
	images.Access
	Network string
}

func (l *loader) installVariable(text string) error {
	return l.addVariable(&l.config.Install.Env, text, "the installation does")
}

func (l *loader) readOwnFile(name string) ([]byte, error) {
	content, err := os.ReadFile(absolute(l.base, name))
	if err != nil {
		return nil, fault.Refuse("%s: %w", name, fault.Cause(err))
	}
	return content, nil
}

func (l *loader) installFile(text string) error {
	source, target, _ := strings.Cut(text, ":")
	if home, _ := l.LookupEnv("HOME"); target == "" && home != "" {
		target, _ = filepath.Rel(home, absolute(l.base, source)) // both are absolute
	}
	if !filepath.IsLocal(target) {
		return fault.Refuse("%q needs a place below the installation's home folder", text).WithHint("write it like %s:.npmrc", source)
	}
	content, err := l.readOwnFile(source)
	if l.config.Install.Files == nil {
		l.config.Install.Files = map[string][]byte{}
	}
	l.config.Install.Files[filepath.ToSlash(target)] = content
	return err
}

// checkBuild lets the stronger source win where a built environment contradicts another option.
func (l *loader) checkBuild() error {
	c := l.config
	if c.Env == "auto" && c.Image == "" && (c.BaseImage != "" || c.Untrusted) {
		c.Env, l.sources["env"] = "build", l.sources["base-image"]
	}
	if c.Env != "build" {
		return nil
	}
	if !c.sandboxLacks(sandbox.BuildsImages) {
		c.chooseSandboxWith(sandbox.BuildsImages)
		return nil
	}
	if cmp.Less(l.sources["env"], l.sources["sandbox"]) {
		l.notice("no environment is built with --sandbox %s", c.Sandbox)
		c.Env = "auto"
		return nil
	}
	return fault.Refuse("a built environment needs Docker, and the sandbox is %s", c.Sandbox).WithHint("pass --sandbox docker")
}
