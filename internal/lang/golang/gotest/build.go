package gotest

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// maxBuilds bounds the rounds in which the compiler rejects mutants. It sees a package only once those below it compile.
const maxBuilds = 30

// programsFolder is the part of a box's cache that has the test programs. They are built again only if they are missing.
const programsFolder = "tests"

// tool runs a go command as a build, and hands on each line that it prints.
func (s *session) tool(argv []string, files map[string][]byte, each func([]byte)) (model.Outcome, error) {
	var log lang.Log
	budget := s.plan.Budgets.Build
	result, err := lang.RunByLine(s.ctx, s.box, sandbox.Job{
		Prepare: s.Step(s.box, s.Prepare), BuildBudget: budget, Program: s.Program(s.box, argv), Files: files, Budget: budget,
	}, func(line []byte) { log.Add(line); each(line) })
	log.Add(result.Output)
	outcome := lang.ByEnding(result)
	outcome.Output = log.Bytes()
	return outcome, err
}

// list finds the packages that have tests. Those that share a name are built apart, as go names a binary after it.
func (s *session) list() (model.Outcome, error) {
	const format = "-f={{if or .TestGoFiles .XTestGoFiles}}tested {{.ImportPath}} {{.Dir}}{{end}}"
	s.packages = nil
	named := map[string]int{}
	return s.tool(slices.Concat([]string{"go", "list", format}, s.Call.BuildFlags, s.Call.Packages), nil, func(line []byte) {
		if fields := strings.SplitN(string(bytes.TrimSuffix(line, []byte("\n"))), " ", 3); len(fields) == 3 && fields[0] == "tested" {
			name := binaryName(fields[1])
			if dir, err := filepath.Rel(s.box.Paths().Root, fields[2]); err == nil && filepath.IsLocal(dir) && (s.focus == nil || s.focus[dir]) {
				s.packages = append(s.packages, &testProgram{importPath: fields[1], dir: dir, binary: fmt.Sprintf("%d/%s.test", named[name], name)})
				named[name]++
			}
		}
	})
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)$`)

func binaryName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}

// inPrograms returns a path among the programs that hold the session's mutant.
func (s *session) inPrograms(name string) string {
	if s.deferred {
		name = path.Join("deferred", name)
	} else if s.focus != nil {
		name = path.Join("focused", name)
	}
	return path.Join(s.box.Paths().Cache, programsFolder, name)
}

// In a box with no tar these scripts fail, and it builds its own programs.
const (
	packScript   = `exec tar -cf - -C "$0" .`
	unpackScript = `mkdir -p "$0" && tar -xf - -C "$0" || { rm -rf "$0"; exit 1; }`
)

func (s *session) moving(script string) sandbox.Job {
	return sandbox.Job{Program: s.Program(s.box, []string{"sh", "-c", script, s.inPrograms("")}), Budget: s.plan.Budgets.Build}
}

// packPrograms spares the other workers their own builds. After an edit, and for a first look, they are seldom needed.
// Tests that may start the go tool need the cache that such a build fills.
func (s *session) packPrograms() (err error) {
	if len(s.plan.Known) == 0 && s.focus == nil && !s.Switches.MayBypass {
		s.packed, err = lang.Pack(s.ctx, s.box, s.moving(packScript))
	}
	return err
}

// provideMissing gives the programs to a box that lacks them.
func (s *session) provideMissing() (model.Outcome, error) {
	if s.deferred {
		files, _ := s.render(goswitch.ToRun)
		return s.build(files)
	}
	if isUnpacked, err := s.packed.Unpack(s.ctx, s.box, s.moving(unpackScript)); isUnpacked || err != nil {
		return model.Outcome{Kind: model.Passed}, err
	}
	return s.build(s.files)
}

func (s *session) buildScript() []string {
	batches := map[string][]string{}
	for _, p := range s.packages {
		batches[path.Dir(p.binary)] = append(batches[path.Dir(p.binary)], p.importPath)
	}
	script := "status=0\n"
	for _, folder := range slices.Sorted(maps.Keys(batches)) {
		argv := []string{"go", "test", "-c", compilers, "-vet=off", "-ldflags=-s -w", "-o", s.inPrograms(folder) + "/"}
		script += shellquote.Join(slices.Concat(argv, s.Call.BuildFlags, s.BuildFlags, batches[folder])...) + " || status=1\n"
	}
	return []string{"sh", "-c", script + "exit $status"}
}

func (s *session) build(files map[string][]byte) (model.Outcome, error) {
	return s.tool(s.buildScript(), files, func([]byte) {})
}

func (s *session) render(purpose goswitch.Purpose) (map[string][]byte, map[string]*goswitch.Rendering) {
	files, renderings := maps.Clone(s.Extra), map[string]*goswitch.Rendering{}
	for name, file := range s.Switches.Files {
		renderings[name] = file.Render(purpose, s.deferred)
		files[name] = renderings[name].Bytes()
		if runtime, isWatched := s.watched[name]; isWatched {
			if text := goswitch.Watched(name, string(files[name]), runtime); text != nil {
				files[name] = text
			}
		}
	}
	return files, renderings
}

var compilerError = regexp.MustCompile(`^(\S.*?\.go):(\d+):\d+: (.*)`)

// firstBuild takes out the mutants that the compiler rejects, and builds the test programs with the others.
func (s *session) firstBuild() (outcome model.Outcome, err error) {
	if s.Switches.NeedsCheck() {
		if outcome, err = s.compileUntilItPasses(goswitch.ToCheck, s.checkCommand()); err != nil || outcome.Kind != model.Passed {
			return outcome, err
		}
	}
	build := func() (isFinal bool) {
		s.files, _ = s.render(goswitch.ToRun)
		outcome, err = s.build(s.files)
		// Only an error of the compiler is worth another try.
		return err != nil || outcome.ExitCode <= 0
	}
	if build() || s.focus != nil || s.Switches.CopyWholeFunctions() && build() {
		return outcome, err
	}
	// A few errors are found only as code is generated.
	if blamed, err := s.compileUntilItPasses(goswitch.ToBlame, s.buildScript()); err != nil || blamed.Kind != model.Passed {
		return outcome, err
	}
	build()
	return outcome, err
}

// checkCommand compiles all that go test does, which includes the packages that have no tests, and links nothing.
func (s *session) checkCommand() []string {
	call := s.Call
	call.BuildFlags = slices.Concat(call.BuildFlags, s.BuildFlags)
	return call.Build()
}

func (s *session) compileUntilItPasses(purpose goswitch.Purpose, argv []string) (outcome model.Outcome, err error) {
	for range maxBuilds {
		files, renderings := s.render(purpose)
		var rejected []goswitch.Error
		outcome, err = s.tool(argv, files, func(line []byte) { rejected = append(rejected, s.errorIn(line)...) })
		if err != nil || outcome.Kind == model.Passed || !s.Switches.Blame(renderings, rejected) {
			break
		}
	}
	return outcome, err
}

// errorIn returns the compiler's error that a line holds, if it holds one.
func (s *session) errorIn(line []byte) []goswitch.Error {
	match := compilerError.FindStringSubmatch(string(line))
	if match == nil {
		return nil
	}
	name, inside := strings.CutPrefix(match[1], s.box.Paths().Root+"/")
	if !inside {
		name = path.Join(s.Dir, name)
	}
	number, _ := strconv.Atoi(match[2])
	return []goswitch.Error{{File: name, Line: number, Message: match[3]}}
}
