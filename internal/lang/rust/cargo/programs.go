package cargo

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// noScript stands for the number of a script that capture.sh has not written.
const noScript = -1

// A program is what cargo test announces in one line: a test program, or the examples in a crate's doc comments.
type program struct {
	name        string
	hasExamples bool
	// script starts it, unless it has examples, which each have their own.
	script int
	// tests is empty if it has a harness of its own, which does not name them.
	tests []*test
	// took and probes are those of a run of all its tests.
	took   time.Duration
	probes []model.Probe
	// together says that it starts too slowly to give each test a process.
	together bool
}

// A test is one of a program.
type test struct {
	model.Test
	program *program
	// took and probes are those of a run by itself. took is 0 if there has been none.
	took   time.Duration
	probes []model.Probe

	// These are for an example. If it has no script, it always ends as it did in the build.
	script      int
	shouldPanic bool
	inBuild     ending
}

// A captureReader takes what cargo test prints while capture.sh stands in for each program.
type captureReader struct {
	programs []*program
	tests    libtest
	scripts  map[*ending]int
}

func (c *captureReader) add(line string) {
	name, hasExamples := programIn(line)
	mark, value := markIn(line)
	switch {
	case name != "":
		c.endProgram()
		c.programs = append(c.programs, &program{name: name, hasExamples: hasExamples, script: noScript})
	case len(c.programs) == 0:
	case mark == "captured":
		number, _ := strconv.Atoi(value) // the script has printed it
		if c.scripts[c.tests.running] = number; c.tests.running == nil {
			c.programs[len(c.programs)-1].script = number
		}
	default:
		c.tests.add(line)
	}
}

func (c *captureReader) endProgram() {
	c.tests.finish()
	for _, ended := range c.tests.endings {
		p := c.programs[len(c.programs)-1]
		example := &test{program: p, script: noScript, inBuild: *ended}
		// capture.sh succeeds, which fails an example that should panic.
		if script, captured := c.scripts[ended]; captured {
			example.script, example.shouldPanic = script, ended.status == model.TestFailed
		}
		p.tests = append(p.tests, example)
	}
	c.tests, c.scripts = libtest{}, map[*ending]int{}
}

// A start is one process, which runs some tests of a program or one example. Nil tests means all of a test program's.
type start struct {
	program *program
	tests   []*test
}

// script returns the number of the script that starts it, or noScript.
func (s start) script() int {
	if s.program.hasExamples {
		return s.tests[0].script
	}
	return s.program.script
}

// starts splits a plan into processes. Tests cannot be run backwards, so each runs alone, which shows as well whether it needs another.
func (r *Runner) starts(plan model.Plan) (all []start) {
	if plan.Tests == nil {
		return r.mayNotice(plan.Mutant, r.wholeSuite(plan.Skip))
	}
	for _, batch := range r.Known().Batches(plan) {
		var tests []*test
		for _, asked := range batch.Tests {
			if found := r.tests[asked.ID]; found != nil {
				tests = append(tests, found)
			}
		}
		all = append(all, slices.Repeat(byProgram(tests, batch.Backwards), batch.Times)...)
	}
	return all
}

// maxNames keeps the names of one process's tests within the size of one argument.
const maxNames = 100 << 10

// byProgram groups tests into processes. If they are to be apart, each gets its own where that is affordable.
func byProgram(tests []*test, apart bool) (all []start) {
	open, size := map[*program]int{}, map[*program]int{}
	for _, t := range tests {
		p := t.program
		at, isOpen := open[p]
		if size[p] += len(t.Name) + len(" ''"); !isOpen || p.hasExamples || apart && !p.together || size[p] > maxNames {
			at, all = len(all), append(all, start{program: p})
			open[p], size[p] = at, len(t.Name)
		}
		all[at].tests = append(all[at].tests, t)
	}
	return all
}

func (r *Runner) wholeSuite(skip []string) (all []start) {
	for _, p := range r.built.programs {
		tests := slices.DeleteFunc(slices.Clone(p.tests), func(t *test) bool { return slices.Contains(skip, t.ID) })
		if p.hasExamples || len(tests) < len(p.tests) {
			all = append(all, byProgram(tests, false)...)
		} else {
			all = append(all, start{program: p})
		}
	}
	return all
}

// mayNotice leaves out the processes that never enter a mutant's function, as they run just as they do without it.
// If tests write files, any process may depend on any before it, so it leaves out all or none.
func (r *Runner) mayNotice(m *model.Mutant, starts []start) []start {
	if m == nil {
		return starts
	}
	entry := r.switches.Switch(m.ID).Entry
	entering := slices.DeleteFunc(slices.Clone(starts), func(s start) bool {
		probes := s.program.probes
		if s.program.hasExamples {
			probes = s.tests[0].probes
		}
		_, enters := slices.BinarySearch(probes, entry)
		return !enters
	})
	if r.writesFiles && len(entering) > 0 {
		return starts
	}
	return entering
}

// usualTime returns how long a process takes with no mutant.
func (s start) usualTime() (took time.Duration) {
	if s.program.hasExamples {
		return s.tests[0].took
	}
	for _, t := range s.tests {
		took += cmp.Or(t.took, s.program.took)
	}
	// The time of each test includes a start of the program.
	if s.tests == nil || len(s.tests) > 1 && took > s.program.took {
		return s.program.took
	}
	return took
}

// budget returns the time that some processes may take.
func (s *session) budget(starts []start) sandbox.Budget {
	if s.plan.Budgets.Allow == nil {
		return s.plan.Budgets.Whole
	}
	var wall time.Duration
	mostStarts, count := 1, map[int]int{}
	for _, st := range starts {
		wall += st.usualTime()
		count[st.script()]++
		mostStarts = max(mostStarts, count[st.script()])
	}
	// Only the whole suite's CPU time is known. Whatever it takes beyond its wall time may be that of these tests' threads.
	whole := s.built.suiteTime
	cpu := min(wall+max(whole.CPU-whole.Wall, 0)*time.Duration(mostStarts), whole.CPU*time.Duration(mostStarts))
	return s.plan.Budgets.Allow(sandbox.Budget{CPU: cpu, Wall: wall})
}

// nameTests gives each test the ID that it has on the plain path.
func (r *Runner) nameTests() {
	var names lang.RunReport
	r.tests = map[string]*test{}
	for _, p := range r.built.programs {
		for _, t := range p.tests {
			names.Add(p.name, t.inBuild.name, model.TestPassed, "")
			t.Test = names.Tests[len(names.Tests)-1]
			r.tests[t.ID] = t
		}
	}
}
