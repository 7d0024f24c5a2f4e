package golang

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
)

// plantGo makes a project whose Go files are empty packages, and hides the user's own build tags.
func plantGo(t *testing.T, names string, contents map[string]string) *project.Options {
	t.Helper()
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOENV", "off")
	t.Setenv("CGO_ENABLED", "1")
	all := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		all[name] = contents[name] + "package a\n"
	}
	for name, content := range contents {
		if filepath.Ext(name) != ".go" {
			all[name] = content
		}
	}
	return langtest.Plant(t, "", all)
}

func TestGoProductionCode(t *testing.T) {
	cases := map[string]struct {
		code, others, packages, notice string
		contents                       map[string]string
	}{
		"module": {
			code: "a.go cmd/a/main.go internal/b/b.go src/c.go pkg/build/d.go", packages: ".",
			others: `go.mod a_test.go a_windows_test.go _draft.go .hidden.go SHOUT.GO api.pb.go vendor/x/x_windows.go b/testdata/x.go
				_old/x.go b/.cache2/x.go examples/x.go internal/testutil/x.go test/x.go tools/x.go`,
		},
		"nested modules": {
			code: "a.go api/b.go", packages: ". api",
			others: "go.mod api/go.mod api/docs/x.go testdata/m/go.mod testdata/m/x.go vendor/m/go.mod _old/go.mod _old/x.go",
		},
		"stubs and fuzz targets": {
			code: "a.go stub.go internal/fuzz/b.go fixture/c.go", others: "go.mod fixture/c_test.go fuzzing/x.go internal/stubs/x.go", packages: ".",
			contents: map[string]string{"stub.go": "package a\n\nimport (\n\tf \"a/internal/fuzz\"\n)\n\n// "},
		},
		"a file outside any module": {code: "server/a.go", others: "server/go.mod snippets/x.go", packages: ". server"},
		"no module at all":          {code: "a.go", packages: "."},
		"workspace": {
			code: "a/a.go b/c/c.go", others: "a/go.mod b/c/go.mod old/go.mod old/x.go", packages: ". a b/c old",
			contents: map[string]string{"go.work": "go 1.22\r\nuse ./a/ // first\r\nuse (\r\n\t\"./b/c\"\r\n\t../away\r\n)\r\n"},
			notice:   "go.work does not use are not mutated: old/x.go",
		},
		"workspace with a root module": {code: "a.go", others: "go.mod", packages: ".", contents: map[string]string{"go.work": "use .\n"}},
		"broken workspace": {
			code: "a/a.go", others: "a/go.mod", packages: ". a", contents: map[string]string{"go.work": "use (\n"}, notice: "go.work is not used",
		},
		"other builds": {
			code: "a_linux.go unix.go cgo.go odd.go", others: "go.mod a_windows.go b_wasm.go gen.go pure.go trace.go", packages: ".",
			contents: map[string]string{
				"unix.go": "//go:build unix && go1.18\n\n", "cgo.go": "//go:build cgo\n\n", "odd.go": "//go:build &&\n\n",
				"gen.go": "\ufeff//go:build ignore\r\n\r\n", "pure.go": "//go:build !cgo\n\n", "trace.go": "// +build trace\n\n",
			},
			notice: "not mutated: a_windows.go, b_wasm.go, gen.go and 2 more",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tree := langtest.Scan(t, Language{}, plantGo(t, c.code+" "+c.others, c.contents))
			testkit.WantNames(t, tree.Code, c.code)
			var dirs []string
			for _, p := range tree.Packages["go"] {
				dirs = append(dirs, p.Dir)
			}
			testkit.WantNames(t, dirs, c.packages)
			if c.notice == "" {
				testkit.WantNotices(t, tree.Notices)
			} else {
				testkit.WantNotices(t, tree.Notices, c.notice)
			}
		})
	}
}

func TestGoBuildFollowsTheOptions(t *testing.T) {
	options := plantGo(t, "m/go.mod m/on.go m/off.go m/a_linux.go m/a_darwin.go", map[string]string{
		"m/on.go": "//go:build trace\n\n", "m/off.go": "//go:build !trace\n\n", "go.work": "go 1.22\n",
	})
	options.OnHost, options.PassEnv = true, []string{"GOFLAGS=-tags=trace", "GOWORK=off"}
	files := langtest.Scan(t, Language{}, options).Code
	testkit.WantNames(t, files, "m/on.go m/a_"+runtime.GOOS+".go")
}

func TestGoBuildFollowsTheToolchain(t *testing.T) {
	goroot := langtest.Plant(t, "", map[string]string{"bin/go": "", "VERSION": "go1.99.2\ntime 2060\n"}).Root
	testkit.Must(t, os.Chmod(goroot+"/bin/go", 0o755))
	t.Setenv("PATH", goroot+"/bin")
	files := map[string]string{"go.mod": "go 1.22\n", "c.go": "package a\nimport \"C\"\n"}
	for name, constraint := range map[string]string{"race": "race", "calm": "!race", "pure": "!cgo", "new": "go1.99", "next": "go1.100", "plan": "goexperiment.fast"} {
		files[name+".go"] = "//go:build " + constraint + "\n\npackage a\n"
	}
	for _, c := range []struct{ command, cgo, experiment, image, want string }{
		{want: "calm.go new.go pure.go"},
		{command: "go test -race ./...", cgo: "1", experiment: "fast", want: "c.go new.go race.go plan.go"},
		{image: "golang:1.98-alpine", cgo: "0", want: "calm.go pure.go"},
	} {
		options := langtest.Plant(t, "", files)
		options.Command, options.Image = strings.Fields(c.command), c.image
		options.PassEnv = []string{"GOFLAGS=-v", "CC=", "CGO_ENABLED=" + c.cgo, "GOEXPERIMENT=" + c.experiment}
		t.Setenv("GOENV", "off")
		testkit.WantNames(t, langtest.Scan(t, Language{}, options).Code, c.want)
	}
}

func TestGoTags(t *testing.T) {
	saved := filepath.Join(langtest.Plant(t, "", map[string]string{"env": "GOPROXY=off\r\nGOFLAGS=-mod=mod -tags=saved\r\n"}).Root, "env")
	for _, c := range []struct {
		command, passed   []string
		environment, want string
	}{
		{want: "saved"},
		{environment: "-v --tags=a,b", want: "a b"},
		{environment: "-v"},
		{environment: "'-tags=a b'", want: "a b"},
		{environment: "-tags=a", passed: []string{"GOFLAGS=-tags=b"}, want: "b"},
		{environment: "-tags=a", command: []string{"go", "test", "-tags=x", "-tags", "b c", "./..."}, want: "b c"},
		{environment: "-tags=a", command: []string{"go", "test", "-tags="}},
		{environment: "-tags=a", command: []string{"go", "test", "-args", "-tags=b"}, want: "a"},
		{environment: "-tags=a", command: []string{"go", "test", "-tags"}, want: "a"},
		{command: []string{"sh", "-c", "cd a && go test -tags 'b,c'; true"}, want: "b c"},
	} {
		t.Setenv("GOENV", saved)
		t.Setenv("GOFLAGS", c.environment)
		if got := strings.Join(buildTags(&project.Options{Command: c.command, PassEnv: c.passed}), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
