// Package mutboxwatch reports the files and variables that each test leaves changed, or the probes that it hits (calls.go).
// Instrumented test files import it. It must compile under the language version of any module.
package mutboxwatch

import (
	"os"
	"sort"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// A watcher may take the allowance, and one part in timeShare of the run's time on top.
	allowance = 250 * time.Millisecond
	timeShare = 10
	// maxFiles is the size at which a reading goes no deeper, and maxNames bounds what is reported for a test.
	maxFiles = 20000
	maxNames = 20
	// randomDigits is how many digits in a row mark a name as one of os.MkdirTemp's, or as a time.
	randomDigits = 6
)

// lastTest is set only in the run that looks for what tests leave. It names the last test to end.
var lastTest, projectRoot = takeVariable("MUTBOX_WATCH"), takeVariable("MUTBOX_WATCH_ROOT")

// onlyNames, if set, has a line for each file to watch. It settles which test changed those whose blame was shared.
var onlyNames = takeVariable("MUTBOX_WATCH_ONLY")

// takeVariable removes a variable, because a test that starts its own program again may check what that prints.
func takeVariable(name string) string {
	value := os.Getenv(name)
	if value != "" {
		_ = os.Unsetenv(name) // it cannot fail on Unix
	}
	return value
}

var (
	watching sync.Mutex
	watchers []*watcher
	// unended is the test that began last, until it ends.
	unended string
)

// A handle is a *testing.T or a *testing.F.
type handle interface {
	Name() string
	Cleanup(func())
}

// Watch is the first call of a test. Its clean-up is thus the last to run, after those of t.TempDir and t.Setenv.
func Watch(name string, t handle) {
	// One test may call another's function.
	if (lastTest != "" || calls != nil) && t.Name() == name {
		t.Cleanup(Begin(name))
	}
}

// Begin returns the function that reports on a test or an example.
func Begin(name string) (end func()) {
	if calls != nil {
		return calls.begin(name)
	}
	if lastTest == "" {
		return func() {}
	}
	exclusively(func() {
		if watchers == nil {
			watchers = newWatchers()
		}
		// That one has paused in t.Parallel, and what it has done so far is there for this one.
		if unended != "" {
			blame(unended)
		}
		unended = name
	})
	return func() {
		exclusively(func() {
			blame(name)
			unended = ""
		})
	}
}

func blame(test string) {
	for _, w := range watchers {
		w.blame(test)
	}
}

// exclusively does some work under the lock, and reports its time, which is no test's.
func exclusively(work func()) {
	watching.Lock()
	defer watching.Unlock()
	started := time.Now()
	work()
	tell("took " + time.Since(started).String())
}

// tell prints a line in the frame of the program's own output. A test may have replaced os.Stdout.
func tell(line string) {
	_, _ = syscall.Write(1, []byte("\x16mutbox "+line+"\n")) // with no output, the run has no results either
}

// A reading maps the name of each file or variable to a text that changes with it.
type reading map[string]string

// A watcher compares each reading with the last. When that takes too long it skips some, and the tests in between share the blame.
type watcher struct {
	read     func() reading
	last     reading
	suspects []string
	began    time.Time
	spent    time.Duration
}

// newWatchers watches the rest of the project apart from the likelier places, so that its size does not blur those.
func newWatchers() (all []*watcher) {
	if onlyNames != "" {
		read := namedReader(strings.Split(onlyNames, "\n"))
		return []*watcher{{read: read, last: read(), began: time.Now()}}
	}
	here, _ := os.Getwd() // without it, the project's reading covers the package too
	home := os.Getenv("HOME")
	near := append(foldersOutside(), folder{here, strings.TrimPrefix(here+"/", projectRoot+"/")})
	// The go tool writes the last three.
	skipped := []string{os.TempDir(), home, here, projectRoot, os.Getenv("GOCACHE"), home + "/.config/go", home + "/go"}
	readers := []func() reading{readVariables, fileReader(near, skipped)}
	if here != projectRoot {
		readers = append(readers, fileReader([]folder{{projectRoot, ""}}, skipped))
	}
	for _, read := range readers {
		all = append(all, &watcher{read: read, last: read(), began: time.Now()})
	}
	return all
}

func (w *watcher) blame(test string) {
	w.suspects = append(w.suspects, test)
	started := time.Now()
	if w.spent > allowance+started.Sub(w.began)/timeShare && test != lastTest {
		return
	}
	now := w.read()
	var changed []string
	for name, text := range now {
		if old, had := w.last[name]; !had || old != text {
			changed = append(changed, name)
		}
	}
	for name := range w.last {
		if _, has := now[name]; !has {
			changed = append(changed, name)
		}
	}
	sort.Strings(changed)
	for i := 0; i < len(changed) && len(w.suspects) > 1; i++ {
		tell("unsure " + strconv.Quote(changed[i]))
	}
	for i := 0; i < len(changed) && i < maxNames; i++ {
		for _, suspect := range w.suspects {
			tell("left " + suspect + " " + strconv.Quote(changed[i]))
		}
	}
	w.last, w.suspects = now, nil
	w.spent += time.Since(started)
}

func readVariables() reading {
	variables := reading{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		variables["$"+name] = value
	}
	return variables
}

// A folder has a path, and a prefix for the names of its entries in a reading.
type folder struct{ path, prefix string }

func foldersOutside() []folder {
	return []folder{{os.TempDir(), "$TMPDIR/"}, {os.Getenv("HOME"), "~/"}}
}

// fileReader reads folders, the shallowest files first. It leaves out a temporary file with a random name, unless that
// was there before the first test, as one of TestMain's is: all tests may know that name.
func fileReader(tops []folder, skipped []string) func() reading {
	temporary, isKnown := os.TempDir(), map[string]bool{}
	isSkipped := map[string]bool{}
	for _, path := range skipped {
		isSkipped[path] = true
	}
	first := true
	return func() reading {
		files := reading{}
		for queue := append([]folder(nil), tops...); len(queue) > 0 && len(files) < maxFiles; queue = queue[1:] {
			at := queue[0]
			entries, _ := os.ReadDir(at.path) // what is closed to us is closed to later tests too
			for _, entry := range entries {
				name, path := entry.Name(), at.path+"/"+entry.Name()
				if at.path == temporary && looksRandom(name) {
					if isKnown[name] = isKnown[name] || first; !isKnown[name] {
						continue
					}
				}
				info, err := entry.Info()
				if err != nil || isSkipped[path] || name == ".git" || name == "node_modules" {
					continue
				}
				if files[at.prefix+name] = describe(info); info.IsDir() {
					queue = append(queue, folder{path, at.prefix + name + "/"})
				}
			}
		}
		first = false
		return files
	}
}

func namedReader(names []string) func() reading {
	tops := foldersOutside()
	return func() reading {
		files := reading{}
		for _, name := range names {
			path := projectRoot + "/" + name
			for _, top := range tops {
				if strings.HasPrefix(name, top.prefix) {
					path = top.path + "/" + name[len(top.prefix):]
				}
			}
			if info, err := os.Lstat(path); err == nil {
				files[name] = describe(info)
			}
		}
		return files
	}
}

// describe leaves out a folder's time, which also moves for a file that came and went.
func describe(info os.FileInfo) string {
	if info.IsDir() {
		return info.Mode().String()
	}
	return info.Mode().String() + strconv.FormatInt(info.Size(), 10) + " " + strconv.FormatInt(info.ModTime().UnixNano(), 10)
}

func looksRandom(name string) bool {
	digits := 0
	for i := 0; i < len(name) && digits < randomDigits; i++ {
		if digits++; name[i] < '0' || name[i] > '9' {
			digits = 0
		}
	}
	return digits == randomDigits
}
