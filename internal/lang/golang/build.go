package golang

import (
	"cmp"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/project"
)

// goContext describes the build in the sandbox, without running the go command.
func goContext(t *project.Tree, options *project.Options) *build.Context {
	context := build.Default
	context.GOOS, context.GOARCH, context.BuildTags = options.OS(), runtime.GOARCH, buildTags(options)
	context.CgoEnabled = hasCgo(options)
	words := strings.Fields(strings.Join(options.Command, " ") + " " + goSetting(options, "GOFLAGS"))
	for _, sanitizer := range []string{"race", "msan", "asan"} {
		if slices.ContainsFunc(words, func(word string) bool { return word == "-"+sanitizer || word == "--"+sanitizer }) {
			context.BuildTags = append(context.BuildTags, sanitizer)
		}
	}
	for experiment := range strings.SplitSeq(goSetting(options, "GOEXPERIMENT"), ",") {
		name, isOff := strings.CutPrefix(experiment, "no")
		context.ToolTags = slices.DeleteFunc(slices.Clone(context.ToolTags), func(tag string) bool { return tag == "goexperiment."+name })
		if !isOff && name != "" {
			context.ToolTags = append(context.ToolTags, "goexperiment."+name)
		}
	}
	context.ReleaseTags = nil
	for minor := range goRelease(t, options) {
		context.ReleaseTags = append(context.ReleaseTags, fmt.Sprint("go1.", minor+1))
	}
	context.OpenFile = func(name string) (io.ReadCloser, error) {
		text, err := project.ReadText(t.Root, name)
		return io.NopCloser(strings.NewReader(text)), err
	}
	return &context
}

// hasCgo follows the go command, which turns it off where it finds no C compiler.
func hasCgo(options *project.Options) bool {
	if enabled := goSetting(options, "CGO_ENABLED"); enabled != "" || !options.Borrows() {
		return enabled != "0"
	}
	return goSetting(options, "CC") != "" || slices.ContainsFunc([]string{"gcc", "clang"}, func(compiler string) bool {
		_, err := exec.LookPath(compiler)
		return err == nil
	})
}

// importsOf returns the packages that a file imports, as far as it can be read.
func importsOf(t *project.Tree, name string) (packages []string) {
	file, _ := parser.ParseFile(token.NewFileSet(), name, t.Text(name), parser.ImportsOnly)
	for _, spec := range file.Imports {
		pkg, _ := strconv.Unquote(spec.Path.Value)
		packages = append(packages, pkg)
	}
	return packages
}

var goMinor = regexp.MustCompile(`(?m)^(?:go[ \t]*|golang:)1\.(\d{1,3})`)

// goRelease returns the 26 of Go 1.26 for the toolchain that will build the project. Where nothing tells, it is ours.
func goRelease(t *project.Tree, options *project.Options) int {
	minorIn := func(text string) (minor int) {
		if match := goMinor.FindStringSubmatch(text); match != nil {
			minor, _ = strconv.Atoi(match[1])
		}
		return minor
	}
	release := minorIn(filepath.Base(options.Image))
	if program, err := exec.LookPath("go"); err == nil && options.Borrows() {
		program, _ = filepath.EvalSymlinks(program)
		text, _ := project.ReadText(filepath.Dir(filepath.Dir(program)), "VERSION")
		release = minorIn(text)
	}
	release = cmp.Or(release, len(build.Default.ReleaseTags))
	for _, name := range []string{"go.mod", "go.work"} {
		release = max(release, minorIn(t.Text(options.Cwd, name)))
	}
	return release
}
