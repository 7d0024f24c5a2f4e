// Package judge decides the verdict on each mutant of one test suite. It names no language, starts no process and
// reads no clock. A Policy hands out plans, and is told in events what came of them, so the same events always lead to
// the same plans and verdicts. Package engine runs the plans.
//
// A mutant goes through these files:
//
//  1. baseline.go runs the suite with no mutant, and tracing.go learns which tests reach which code (coverage.go).
//     budgets.go turns the times of that run into the limits for a Timeout. kept.go starts from an earlier run's baseline,
//     sparing.go leaves out tests, and headstart.go then saves the starts of test processes.
//  2. verdicts.go and reuse.go take over the verdicts of earlier runs that still hold, once survivors have met the affected
//     tests (meetings.go, pairs.go). formerkillers.go and replays.go shorten the way for the kills that do not.
//  3. queue.go queues the mutant for the fastest mode that can serve it, and schedule.go hands it to a worker (worker.go).
//  4. switched.go switches it on and runs its likeliest killers (order.go, firsttests.go). Where it can, search.go does
//     that in a process that it shares with its neighbours (sharing.go), also to find a hint for a fresh load (hints.go).
//  5. confirm.go decides whether a failure is the mutant's doing. The test must pass with no mutant in its test
//     context (testcontext.go, inorder.go), and the failure must not depend on shared state (overwriting.go, forerunners.go).
//     sharedkills.go confirms many failures in one process, bulktrust.go spares the repeats of many, and runaways.go those of a timeout.
//  6. checks.go proves that it survives, by running the whole suite with groups of mutants (groups.go, groupcheck.go).
//     If a group fails, culprit.go finds the members that are to blame. missedkills.go says which had better run alone.
//  7. plain.go judges what the switched modes cannot: it writes the mutant into its file and runs the suite from cold.
//     steady.go later shows that such kills were no flakes.
//
// At any step a test may prove flaky. quarantine.go then stops it from killing, and queues its kills again.
// programs.go narrows all of this where each test file or package is a program of its own.
// rounds.go is a second way in, for mutbox rounds, and uses only the baseline and plain.go.
package judge

import "mutbox/internal/model"

// Options describe one run over one runner's mutants.
type Options struct {
	model.Abilities
	Workers int
	// Scarce says that a box may be slow to come, or never come. A worker then takes no work until it has one.
	Scarce  bool
	Mutants []*model.Mutant
	// Earlier holds the records of a run that was cut short, oldest first.
	Earlier []model.Record
	// KeepsBasis gives each verdict its Basis. Recall, if set, is called after the baseline for the cache's offers.
	// Former has each mutant's last verdict whatever has changed since, with the last test to kill it. Both go by the mutants' IDs.
	KeepsBasis bool
	Recall     func() map[string]model.Offer
	Former     map[string]model.Verdict
	// KeptBaseline, if set, is that of an earlier run. Changes is then called after each traced baseline, and says which tests
	// have turned out to be affected, or nil for all. Keep, if set, is given this run's baseline at its end.
	KeptBaseline *model.KeptBaseline
	Changes      func() *model.Changes
	Keep         func(model.KeptBaseline)

	Isolate, VerifySurvivors bool
	// AllTests gives each mutant the whole suite. With CoveredOnly, one that no test reaches is not checked.
	AllTests, CoveredOnly bool
	// Rechecking says that the mutants were picked from an earlier run, so the tests need not reach any of them.
	Rechecking bool
	// Previews says that the verdicts are only shown ahead of a proper run, so a traced baseline that passes is enough.
	Previews bool
	// Survey, if set, takes the place of judging. It is given the passing tests, and chooses among them by ID (survey.go).
	Survey func([]model.Test) (isChosen func(id string) bool)
	// External says that tests share state outside the sandbox, which nothing puts back.
	External bool
	// FlakyRuns is how often a kill is repeated while its test is not known to be stable.
	FlakyRuns         int
	TimeoutMultiplier float64
	// Timeout, unless zero, replaces the budgets that are derived from the baseline.
	Timeout, BaselineTimeout model.Duration

	// Diagnose words the refusal for a baseline that cannot be used, and BaselineLog is where its output will be.
	Diagnose    func(baseline model.Outcome) error
	BaselineLog string
}

// A Finding is something for the user or the journal: a Stage, a Notice, a GroupCount, the model.Baseline once it is done, or a
// model.Record. A verdict replaces any earlier one of its mutant.
type Finding any

type (
	// A Stage names the part of the run that begins.
	Stage string
	// A Notice is a sentence for the user.
	Notice string
	// A GroupCount says how far the groups are. Few verdicts come before the last of them.
	GroupCount struct{ Done, Total int }
)

// A BaselineError is a refusal that comes with the tests' output.
type BaselineError struct {
	error
	Output []byte
}

func (e *BaselineError) Unwrap() error { return e.error }

// A Policy is the state of one run. It must not be called from two goroutines at once.
type Policy struct {
	Options
	schedule
	findings []Finding

	suite     *suite
	renewal   *renewal
	headStart headStart
	// results are those of the plain baseline, load is what a cold run takes besides, and built is the time of its build.
	results     []model.Result
	load, built model.Budget
	// hasty is derived from budgets when it is first needed.
	budgets, hasty *model.Budgets
	// coldLoad is the CPU time that the baseline spent outside its tests.
	coldLoad model.Duration
	// modes are the switched modes that serve this suite. coverage is nil if there are none.
	modes    []model.Mode
	coverage *coverage
	ranking  *ranking
	killers  killers
	misses   missedKills
	contexts map[contextKey]*testContext
	// changes is nil unless this run starts from a kept baseline.
	changes *model.Changes
	// unbuilt has the IDs of the mutants whose code the build leaves out.
	unbuilt map[string]bool

	verdicts map[*model.Mutant]model.Verdict
	// members has the mutants that wait for their groups or are in them, and waiting those that have no group yet.
	members map[*model.Mutant]*member
	waiting []*member
	groups  GroupCount
	// enlisted has the members of each line, and may still have some that are no members any more.
	enlisted map[neighbourhood][]*member
	// hints has, for a mutant that needs a fresh load, the test that failed with it in a warm process.
	hints map[*model.Mutant]int
	// ranAway says that this failure was a timeout.
	ranAway map[*model.Mutant]bool
	// replayed has the mutants whose former kills have not recurred at once.
	replayed map[*model.Mutant]bool
	// passedTogether has the lists of tests, printed, that have passed after a fresh load with no mutant.
	passedTogether map[string]bool
	// passedFiles has the test files that have done so, and trustCosts what the kills of each have cost to confirm.
	passedFiles map[string]bool
	trustCosts  map[string]*trustCost
	// slowed has the mode to which a mutant was sent on because a faster one could not judge it.
	slowed map[*model.Mutant]model.Mode
	// killYields and hintYields say how far it pays to search, for a kill and for such a test.
	killYields, hintYields yields
	// spoilerYields say the same of the tests that cannot share a process, by whether they are most of a mutant's.
	spoilerYields map[bool]yield
	// afterCompare is the work that waits for the backward run.
	afterCompare []func()
	// earlyKills were made in a warm process before the backward run had shown that the suite passes in one.
	earlyKills []*model.Mutant
	// cameTrusted says of an unrepeated kill whether its test had passed often enough by then. doubtedPasses counts a
	// test's passes with a mutant since its first kill that came sooner.
	cameTrusted   map[*model.Mutant]bool
	doubtedPasses map[int]int
	// controlled says that the suite has been run with no mutant, for the sake of kills that were not repeated.
	controlled bool
}

// New returns the policy that judges each mutant of options.
func New(options Options) *Policy {
	p := newPolicy(options)
	p.baseline(p.judgeMutants)
	return p
}

func newPolicy(options Options) *Policy {
	p := &Policy{
		Options: options, killers: newKillers(), hints: map[*model.Mutant]int{}, contexts: map[contextKey]*testContext{},
		verdicts: map[*model.Mutant]model.Verdict{}, members: map[*model.Mutant]*member{}, enlisted: map[neighbourhood][]*member{},
		slowed: map[*model.Mutant]model.Mode{}, misses: missedKills{odds: map[neighbourhood]odds{}}, killYields: yields{}, hintYields: yields{},
		spoilerYields: map[bool]yield{}, passedTogether: map[string]bool{}, renewal: newRenewal(options.KeptBaseline, options.Abilities),
		ranAway: map[*model.Mutant]bool{}, replayed: map[*model.Mutant]bool{}, cameTrusted: map[*model.Mutant]bool{}, doubtedPasses: map[int]int{}, passedFiles: map[string]bool{}, trustCosts: map[string]*trustCost{},
	}
	for range max(p.Workers, 1) {
		p.workers = append(p.workers, &worker{Policy: p, passedHere: map[int]bool{}, controls: map[controlKey]bool{}})
	}
	return p
}

// judgeMutants follows the baseline.
func (p *Policy) judgeMutants() {
	p.resume()
	p.noteEditedTests()
	p.tell(Stage("mutants"))
	// The baseline's process serves no mutant, so each worker may as well begin where verdicts come soonest.
	for _, w := range p.workers {
		w.mode = model.Warm
	}
	switch {
	case p.Survey != nil:
		p.survey()
	case p.coverage == nil:
		p.queueAll()
	case p.watchesGroups() && p.Recall == nil:
		// Only the groups depend on what the backward run shows, so the search for kills need not wait for it.
		p.push(p.modes[0], (*worker).compareOrders)
		p.queueAll()
	default:
		p.push(p.modes[0], func(w *worker) {
			w.compareOrders()
			w.queueAll()
		})
		p.pushFreshStart()
	}
}

func (p *Policy) queueAll() {
	if p.queue(p.reuse()...); p.watchesGroups() && !p.Previews {
		p.whenSpare = []func(){p.planOwnTests, p.planChecks}
	}
	p.whenIdle = func() {
		p.tell(Stage("verification"))
		p.verify()
	}
}

// verify gives each verdict the proof that it owes. That can expose a flaky test, whose kills then turn into more
// mutants to check, so it is called until nothing is left to do.
func (p *Policy) verify() {
	for _, plan := range []func(){p.planOwnTests, p.planChecks, p.planVouching} {
		if p.idle() {
			plan()
		}
	}
	if p.idle() {
		p.settle()
		p.keepBaseline()
	} else {
		p.whenIdle = p.verify
	}
}

// Next returns the plan that a worker is to run now, if there is one. The worker must answer it through Apply.
// If there is none, there may be one after the next event of another worker.
func (p *Policy) Next(worker int) (model.Plan, bool) { return p.workers[worker].next() }

// Apply takes what came of a worker's plan.
func (p *Policy) Apply(event model.Event) { p.workers[event.Worker].resume(event) }

// Findings returns what has been found since the last call, in order.
func (p *Policy) Findings() (found []Finding) {
	found, p.findings = p.findings, nil
	return found
}

func (p *Policy) tell(finding Finding) { p.findings = append(p.findings, finding) }

// Done reports whether no plan is left, and gives the reason if the run cannot go on.
func (p *Policy) Done() (bool, error) {
	return p.failure != nil || p.idle() && p.whenIdle == nil, p.failure
}

// Close abandons the work that is under way.
func (p *Policy) Close() {
	for _, w := range p.workers {
		if w.running != nil {
			w.running.stop()
		}
	}
}
