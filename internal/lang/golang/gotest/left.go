package gotest

import (
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/lang/leftover"
	"mutbox/internal/model"
)

// watchTests instruments the tests of the packages that will run. Any other file that is named like a test may be data.
func (r *Runner) watchTests() {
	r.watched = map[string]string{}
	runtime := lang.Embedded(goswitch.WatchRuntime)
	for _, p := range r.packages {
		for _, name := range r.testFiles[p.dir] {
			dir := r.tree.Nearest(p.dir, "go.mod")
			module := modfile.ModulePath([]byte(r.tree.Text(dir, "go.mod")))
			if text := goswitch.Watched(name, r.tree.Text(name), module+"/"+goswitch.WatchFolder); module != "" && text != nil {
				r.Extra[name], r.watched[name] = text, module+"/"+goswitch.WatchFolder
				for file, source := range runtime {
					r.Extra[path.Join(dir, goswitch.WatchFolder, path.Base(file))] = source
				}
			}
		}
	}
}

// A watch gathers what a test program says its tests have left. Packages run side by side in a cold run, so only the
// later tests of the same package can count on that.
type watch struct {
	leftover.Findings
	// last is the name of the test that ends last.
	last string
	// only, unless empty, names the files to watch.
	only []string
}

// newWatch takes the results of an earlier run, which include those of the package.
func newWatch(p *testProgram, earlier []model.Result) *watch {
	w := &watch{}
	for _, result := range earlier {
		if name, inPackage := strings.CutPrefix(result.Test, p.idPrefix()); inPackage {
			w.last = name
		}
	}
	return w
}

// add takes a line that the program has printed.
func (w *watch) add(line []byte) {
	_, framed := cutFrame(strings.TrimSuffix(string(line), "\n"))
	text, isOurs := strings.CutPrefix(framed, "mutbox ")
	if !isOurs {
		return
	}
	switch kind, rest, _ := strings.Cut(text, " "); kind {
	case "took":
		took, _ := time.ParseDuration(rest) // a line that a test has garbled counts as 0
		w.Took += took
	case "unsure":
		if name, err := strconv.Unquote(rest); err == nil {
			w.Doubt(name)
		}
	case "left":
		test, quoted, _ := strings.Cut(rest, " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			w.Add(test, name)
		}
	}
}

func (w *watch) variables(root string) []string {
	return []string{"MUTBOX_WATCH=" + w.last, "MUTBOX_WATCH_ROOT=" + root, "MUTBOX_WATCH_ONLY=" + strings.Join(w.only, "\n")}
}

// runWatched runs a program, and returns what each test has left, by the test's name.
func (s *session) runWatched(st start, earlier []model.Result) (model.Outcome, map[string][]string, error) {
	first, watching := newWatch(st.program, earlier), *s
	watching.watch = first
	outcome, err := watching.run(st)
	if first.Discount(&outcome); err == nil && len(first.Unsure) > 0 {
		watching.watch = &watch{last: first.last, only: first.Unsure}
		_, err = watching.run(st)
		first.Sharpen(watching.watch.Findings)
	}
	return outcome, first.ByTest, err
}
