package config

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/reports"
	"mutbox/sandbox"
	"mutbox/sandbox/backends"
)

// modestWorkers is what any project may ask for, so that one file serves small machines too.
const modestWorkers = 4

// A Guard says which values of a key the project's own file cannot set by itself.
type Guard struct {
	// When describes those values, for the manual.
	When string
	// does completes the sentence "the key ...".
	does    string
	matches func(l *loader, value string) bool
	// never, if set, is a further guard that holds even with --trust-config.
	never *Guard
}

var (
	weakSandbox = &Guard{
		When: "`" + strings.Join(backends.With(sandbox.Remote), "` and `") + "`; `" +
			strings.Join(backends.Without(sandbox.Isolated), "` and `") + "` are refused even then",
		does: "runs its code on your cluster", matches: isAmong(backends.With(sandbox.Remote)),
		never: &Guard{does: "turns the sandbox off or down", matches: isAmong(backends.Without(sandbox.Isolated))},
	}
	anyNetwork = &Guard{
		When: "anything but `none`", does: "opens the sandbox",
		matches: func(_ *loader, value string) bool { return value != "none" },
	}
	manyWorkers = &Guard{
		When: fmt.Sprintf("above both %d and the number of CPUs", modestWorkers), does: "asks for more workers than there are CPUs",
		matches: func(_ *loader, value string) bool {
			workers, _ := parseWorkers(value)
			return workers > max(modestWorkers, runtime.NumCPU())
		},
	}
	outsideInterpreter = &Guard{
		When: "a path outside the project", does: "reaches outside the project",
		matches: func(l *loader, value string) bool {
			_, ok := paths.Inside(l.config.Root, absolute(l.base, value))
			return !ok
		},
	}
	outsidePath = &Guard{
		When: "a path outside the project, or in `.git`", does: outsideInterpreter.does,
		matches: func(l *loader, value string) bool {
			_, ok := l.inWorkingTree(value)
			return !ok
		},
	}
	strayOutput = &Guard{
		When: "a file outside the project, in `.git`, or not named like a report", does: "writes outside the project or over its files",
		matches: isStray,
	}
	strayReport = &Guard{
		When: strayOutput.When, does: strayOutput.does,
		matches: func(l *loader, value string) bool {
			_, file, named := strings.Cut(value, "=")
			return named && isStray(l, file)
		},
	}
)

// sandboxLacks reports whether the chosen back end is known to lack a trait. With auto, that is not known yet.
func (c *Config) sandboxLacks(trait sandbox.Traits) bool {
	return slices.Contains(backends.Without(trait), c.Sandbox)
}

// chooseSandboxWith keeps the chosen back end if it has a trait, and otherwise takes the first that does.
func (c *Config) chooseSandboxWith(trait sandbox.Traits) {
	if able := backends.With(trait); !slices.Contains(able, c.Sandbox) {
		c.Sandbox = able[0]
	}
}

func sandboxHelp() string {
	return fmt.Sprintf("%s, %s, or %s, which confines nothing",
		backends.Auto, strings.Join(backends.With(sandbox.Confines), ", "), strings.Join(backends.Without(sandbox.Confines), " or "))
}

func isAmong(values []string) func(*loader, string) bool {
	return func(_ *loader, value string) bool { return slices.Contains(values, value) }
}

func always(does string) *Guard {
	return &Guard{When: "any value", does: does, matches: func(*loader, string) bool { return true }}
}

// above guards a limit. A value that does not parse is left to its setter's refusal.
func above[T cmp.Ordered](limit string, parse func(string) (T, error)) *Guard {
	return &Guard{When: "above " + limit, does: "raises a limit above " + limit, matches: func(_ *loader, value string) bool {
		asked, err := parse(value)
		allowed, _ := parse(limit)
		return err == nil && asked > allowed
	}}
}

func isStray(l *loader, file string) bool {
	if file == Stdout {
		return false
	}
	relative, ok := l.inWorkingTree(file)
	extension := strings.TrimPrefix(path.Ext(strings.TrimSuffix(relative, ".zst")), ".")
	return !ok || !slices.ContainsFunc(reports.Formats(), func(format string) bool { return reports.Extension(format) == extension })
}

// inWorkingTree returns a path in the project, in lower case, unless it leads out of it or into .git.
func (l *loader) inWorkingTree(name string) (relative string, ok bool) {
	relative, ok = paths.Inside(l.config.Root, paths.Resolve(absolute(l.base, name)))
	relative = strings.ToLower(relative)
	return relative, ok && !slices.Contains(strings.Split(relative, "/"), ".git")
}

// checkTrust refuses a value that the project's own file may not set.
func (l *loader) checkTrust(option Option, value string) error {
	guard := option.Guard
	if guard == nil || !l.file.ofProject {
		return nil
	}
	if guard.never != nil && guard.never.matches(l, value) {
		return fault.Refuse("%s, which a project's own file can never do", guard.never.does).
			WithHint("remove the key; if you want that, pass --%s %s yourself", option.Name, value)
	}
	if l.trusted || !guard.matches(l, value) {
		return nil
	}
	return fault.Refuse("%s, which the project's own file may do only if you trust it", guard.does).
		WithHint("read %s, then pass --trust-config; or override the key with --%s", l.file.name, option.Name)
}

// checkSandbox settles the options that constrain each other, for a command that starts a sandbox.
func (l *loader) checkSandbox() error {
	c := l.config
	if l.OnlyBuilds && slices.Contains(backends.With(sandbox.Remote), c.Sandbox) {
		c.chooseSandboxWith(sandbox.BuildsImages)
	}
	if c.Untrusted {
		switch {
		case c.sandboxLacks(sandbox.Isolated):
			return fault.Refuse("--untrusted needs Docker, and the %s sandbox is no security boundary", c.Sandbox).WithHint("pass --sandbox docker")
		case c.Env == "host":
			return fault.Refuse("--untrusted never uses the host environment").WithHint("drop --env host, so that one is built, or pass --image REF")
		}
	}
	if c.Image != "" {
		if err := l.checkImage(); err != nil {
			return err
		}
	}
	if err := l.checkBuild(); err != nil {
		return err
	}
	if c.OnHost && (len(c.Mounts) > 0 || c.Runtime != "") {
		l.notice("--mount and --runtime have no effect with --sandbox %s", c.Sandbox)
	}
	return nil
}

// checkImage lets the stronger source win where an image contradicts another option.
func (l *loader) checkImage() error {
	c := l.config
	for _, rival := range []struct {
		name, value string
		excludes    bool
	}{{"sandbox", c.Sandbox, c.sandboxLacks(sandbox.RunsImages)}, {"env", c.Env, c.Env != "auto"}} {
		if !rival.excludes {
			continue
		}
		switch cmp.Compare(l.sources[rival.name], l.sources["image"]) {
		case 0:
			return fault.Refuse("--image and --%s %s exclude each other", rival.name, rival.value).WithHint("keep one of them")
		case 1:
			l.notice("the image %s is not used with --%s %s", c.Image, rival.name, rival.value)
			c.Image = ""
			return nil
		}
	}
	c.chooseSandboxWith(sandbox.RunsImages)
	c.Env, c.OnHost = "auto", c.sandboxLacks(sandbox.Confines)
	return nil
}
