package gotest

import (
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
)

// watchTests instruments the tests of the packages that will run. Any other file that is named like a test may be data.
func (r *Runner) watchTests() {
	for _, p := range r.packages {
		for _, name := range r.testFiles[p.dir] {
			dir := r.tree.Nearest(p.dir, "go.mod")
			module := modfile.ModulePath([]byte(r.tree.Text(dir, "go.mod")))
			if text := goswitch.Watched(name, r.tree.Text(name), module+"/"+goswitch.WatchFolder); module != "" && text != nil {
				r.Extra[name], r.Extra[path.Join(dir, goswitch.WatchFolder, "watch.go")] = text, goswitch.WatchRuntime
			}
		}
	}
}

// A watch gathers what a test program says its tests have left. Packages run side by side in a cold run, so only the
// later tests of the same package can count on that.
type watch struct {
	// last is the name of the test that ends last.
	last string
	left map[string][]string
	// took is the time that the program spent on looking.
	took time.Duration
}

// newWatch takes the results of an earlier run, which include those of the package.
func newWatch(p *testProgram, earlier []model.Result) *watch {
	w := &watch{left: map[string][]string{}}
	for _, result := range earlier {
		if name, inPackage := strings.CutPrefix(result.Test, p.importPath+"::"); inPackage {
			w.last = name
		}
	}
	return w
}

// add takes a line that the program has printed.
func (w *watch) add(line []byte) {
	_, framed := cutFrame(strings.TrimSuffix(string(line), "\n"))
	if text, is := strings.CutPrefix(framed, "mutbox took "); is {
		took, _ := time.ParseDuration(text) // a line that a test has garbled counts as 0
		w.took += took
	} else if text, is := strings.CutPrefix(framed, "mutbox left "); is {
		test, quoted, _ := strings.Cut(text, " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			w.left[test] = append(w.left[test], name)
		}
	}
}

// runWatched runs a program, and returns what each test has left, by the test's name.
func (s *session) runWatched(st start, earlier []model.Result) (model.Outcome, map[string][]string, error) {
	watching := *s
	watching.watch = newWatch(st.program, earlier)
	outcome, err := watching.run(st)
	if took := watching.watch.took; took < outcome.Wall {
		// On a busy machine, only part of that time was CPU time.
		outcome.CPU -= min(took, time.Duration(float64(outcome.CPU)*float64(took)/float64(outcome.Wall)))
		outcome.Wall -= took
	}
	return outcome, watching.watch.left, err
}
