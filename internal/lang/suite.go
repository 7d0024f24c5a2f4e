package lang

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// A Suite is one set of tests, with the mutants that it judges and all that a sandbox needs to run it.
type Suite struct {
	Toolchain
	Project *Project
	// Detect sets these. Name is the language with any folder, and Dir is the folder that the tests start in.
	Name, Dir string
	Language  Language
	Targets   []project.Target

	// Command starts the tests. VersionCommand is a quick one that succeeds if they can start, and prints a version.
	Command, VersionCommand []string
	// ExtraArgs are the user's further arguments, which the runner adds to the usual command.
	ExtraArgs []string
	// Plain runs Command from cold, and Runners are the ones that may do better. Runner is the one that Detect chose.
	Plain   *PlainRunner
	Runners []NewRunner
	Runner  Runner
	// Focus, if set, returns a runner for only these mutants and the tests in some files of the project, or nil if it has none there.
	// FocusFrom is the time of a whole cold run from which that gains more than its own start costs.
	Focus     func(files []string, targets []project.Target) Runner
	FocusFrom time.Duration
	// Resume, if set, is Focus for a box that still has the server of the last run, and so lacks the saved files.
	Resume func(files []string) Runner
	// Passed holds the variables that the image sets and the user passes in. It is set once the sandbox is ready.
	Passed []string

	// Overlay holds the runner's own files, which a box has in Paths.Tools.
	Overlay map[string][]byte
	// Extra maps paths in the project to the host's files that belong there.
	Extra map[string]string
	// Keep names the folders whose bytecode stays between mutants.
	Keep []string
	// Derived names what the runner puts into Paths.Cache that holds for one state of the project only.
	Derived []string
	// BuildCache, if set, names a folder in Paths.Cache that later runs start with. The traced baseline fills it, and then
	// leaves a file ".grown" there. Its entries must be checked against the content of their sources.
	BuildCache string
	// ExactTimes keeps the nanoseconds of file times, for a build tool that compares them.
	ExactTimes bool
	// Units let the cache keep verdicts after an edit to a file that the tests read. They may be empty.
	Units Units

	// siblings are the other suites that the same command may start.
	siblings    []*Suite
	searchPaths []searchPath
}

// NewSuite starts a suite that runs a command in dir, after the user's build step if there is one.
func (p *Project) NewSuite(t *Toolchain, dir string, command []string) *Suite {
	s := &Suite{Toolchain: *t, Project: p, Command: command, Overlay: map[string][]byte{}}
	s.Plain = &PlainRunner{Env: s.environment, Dir: dir, Test: func(Box, RunOptions) Launch { return Launch{Argv: s.Command} }}
	if p.Options.Build != "" {
		s.Plain.Build = []string{"sh", "-c", p.Options.Build}
	}
	return s
}

// CommandLine returns the test command as a user would type it in the project's folder. A suite with no Command runs its package's script.
func (s *Suite) CommandLine() string {
	argv := s.Command
	if len(argv) == 0 {
		return "the test script of the package in " + path.Join(s.Project.Options.Root, s.Dir)
	}
	if len(s.Project.Options.Command) == 0 {
		argv = slices.Concat(argv, s.ExtraArgs)
	}
	line := shellquote.Join(argv...)
	if len(argv) == 3 && argv[0] == "sh" && argv[1] == "-c" {
		line = strings.Join(strings.Fields(argv[2]), " ")
	}
	if dir := s.Plain.Dir; dir != "" && dir != "." {
		return "cd " + shellquote.Join(dir) + " && " + line
	}
	return line
}

// chooseRunner takes the first runner that serves the suite, or else the plain one.
func (s *Suite) chooseRunner() Runner {
	for _, newRunner := range s.Runners {
		if runner := newRunner(s); runner != nil {
			return runner
		}
	}
	return s.Plain
}

// environment returns the variables of the suite's programs in a box.
func (s *Suite) environment(box Box) Env {
	env := newEnv(box, s.Passed)
	for _, t := range append(slices.Clip(s.siblings), s) {
		if env = t.withSearchPaths(box, env).WithDefaults(t.Defaults).Prepend("PATH", box.Paths().Root, t.Bins...); t.AdjustEnv != nil {
			env = t.AdjustEnv(box, env)
		}
	}
	return env
}

// Embedded returns the files of an embedded folder by their paths, as a suite's overlay holds them.
func Embedded(folder embed.FS) map[string][]byte {
	files := map[string][]byte{}
	// What is compiled into the program can always be read.
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = folder.ReadFile(name)
		}
		return err
	})
	return files
}
