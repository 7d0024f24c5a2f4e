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
// After an edit it also compiles them all, since nothing else shows that those which are left out still build.
func (s *session) list() (model.Outcome, error) {
	// The main package of a test program matches no pattern.
	const format = `-f={{if .ForTest}}{{else if not .Match}}links {{.ImportPath}} {{join .Deps " "}}` +
		`{{else}}{{if or .TestGoFiles .XTestGoFiles}}tested{{else}}untested{{end}} {{.ImportPath}} {{.Dir}}{{end}}`
	s.packages, s.importPaths, s.linkers = nil, map[string]string{}, map[string]map[string]bool{}
	named, argv := map[string]int{}, []string{"go", "list", compilers, "-test", "-export=" + strconv.FormatBool(s.renews), format}
	return s.tool(slices.Concat(argv, s.Call.BuildFlags, s.Call.Packages), nil, func(line []byte) {
		fields := strings.SplitN(string(bytes.TrimSuffix(line, []byte("\n"))), " ", 3)
		if len(fields) == 3 && fields[0] == "links" {
			s.noteLinks(strings.TrimSuffix(fields[1], ".test"), strings.Fields(fields[2]))
		}
		if len(fields) < 3 || fields[0] != "tested" && fields[0] != "untested" {
			return
		}
		dir, err := filepath.Rel(s.box.Paths().Root, fields[2])
		if err != nil || !filepath.IsLocal(dir) {
			return
		}
		if s.importPaths[dir] = fields[1]; fields[0] == "tested" && (s.focus == nil || s.focus[dir]) {
			name := binaryName(fields[1])
			s.packages = append(s.packages, &testProgram{importPath: fields[1], dir: dir, binary: fmt.Sprintf("%d/%s.test", named[name], name)})
			named[name]++
		}
	})
}

// noteLinks takes the packages in the test program of one.
func (s *session) noteLinks(tested string, linked []string) {
	for _, importPath := range append(linked, tested) {
		if s.linkers[importPath] == nil {
			s.linkers[importPath] = map[string]bool{}
		}
		s.linkers[importPath][tested] = true
	}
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

// packPrograms spares the other workers their own builds. For a first look, they are seldom needed.
// Tests that may start the go tool need the cache that such a build fills.
func (s *session) packPrograms() (err error) {
	if s.focus == nil && !s.Switches.MayBypass {
		s.packed, err = lang.Pack(s.ctx, s.box, s.moving(packScript))
	}
	return err
}

// provideMissing gives a program to a box that lacks it. In a first run, the box will need all the others too.
func (s *session) provideMissing(missing *testProgram) (model.Outcome, error) {
	if s.deferred {
		files, _ := s.render(goswitch.ToRun)
		return s.build(files, missing)
	}
	if slices.Contains(s.built, missing) {
		if isUnpacked, err := s.packed.Unpack(s.ctx, s.box, s.moving(unpackScript)); isUnpacked || err != nil {
			return model.Outcome{Kind: model.Passed}, err
		}
	}
	if s.renews {
		return s.build(s.files, missing)
	}
	return s.build(s.files, s.packages...)
}

func (s *session) buildScript(programs []*testProgram) []string {
	batches := map[string][]string{}
	for _, p := range programs {
		batches[path.Dir(p.binary)] = append(batches[path.Dir(p.binary)], p.importPath)
	}
	script := "status=0\n"
	for _, folder := range slices.Sorted(maps.Keys(batches)) {
		argv := []string{"go", "test", "-c", compilers, "-vet=off", "-ldflags=-s -w", "-o", s.inPrograms(folder) + "/"}
		script += shellquote.Join(slices.Concat(argv, s.Call.BuildFlags, s.BuildFlags, batches[folder])...) + " || status=1\n"
	}
	return []string{"sh", "-c", script + "exit $status"}
}

func (s *session) build(files map[string][]byte, programs ...*testProgram) (model.Outcome, error) {
	return s.tool(s.buildScript(programs), files, func([]byte) {})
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

// firstBuild takes out the mutants that the compiler rejects, and builds the baseline's test programs with the others.
func (s *session) firstBuild() (outcome model.Outcome, err error) {
	if unchecked := s.Switches.Unchecked(); len(unchecked) > 0 {
		if outcome, err = s.compileUntilItPasses(goswitch.ToCheck, s.checkCommand(unchecked)); err != nil || outcome.Kind != model.Passed {
			return outcome, err
		}
	}
	build := func() (isFinal bool) {
		s.files, _ = s.render(goswitch.ToRun)
		outcome, err = s.build(s.files, s.built...)
		// Only an error of the compiler is worth another try.
		return err != nil || outcome.ExitCode <= 0
	}
	if s.wasMended = !build(); !s.wasMended || s.focus != nil || s.Switches.CopyWholeFunctions() && build() {
		return outcome, err
	}
	// A few errors are found only as code is generated.
	if blamed, err := s.compileUntilItPasses(goswitch.ToBlame, s.buildScript(s.built)); err != nil || blamed.Kind != model.Passed {
		return outcome, err
	}
	build()
	return outcome, err
}

// checkCommand compiles the packages of some files, and links nothing. If one is a test, or lies in a package that the
// command does not name, it compiles all that go test does.
func (s *session) checkCommand(files []string) []string {
	call, named := s.Call, map[string]bool{}
	call.BuildFlags = slices.Concat(call.BuildFlags, s.BuildFlags)
	for _, name := range files {
		importPath, isNamed := s.importPaths[path.Dir(name)]
		if !isNamed || strings.HasSuffix(name, "_test.go") {
			return call.Build()
		}
		named[importPath] = true
	}
	call.Packages = slices.Sorted(maps.Keys(named))
	return slices.DeleteFunc(call.Build(), func(word string) bool { return word == "-test" })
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
