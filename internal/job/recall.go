package job

import (
	"archive/tar"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"

	"mutbox/images"
	"mutbox/internal/cache"
	"mutbox/internal/config"
	"mutbox/internal/engine"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/internal/store"
	"mutbox/sandbox"
)

// reachesOut reports whether the tests can share state with something outside the sandbox.
func reachesOut(cfg *config.Config) bool {
	return hasNetwork(cfg) || slices.ContainsFunc(cfg.Mounts, func(m images.Mount) bool { return m.Writable })
}

// UsesCache reports whether a run with these settings reads and writes one.
func UsesCache(cfg *config.Config) bool {
	return !cfg.NoCache && !cfg.Cache.Committed && !reachesOut(cfg) && (!cfg.Untrusted || !paths.Touches(cfg.Root, cache.At(cfg.Root, cfg.Cache.Dir).Path))
}

// recalled is one suite's use of the cache.
type recalled struct {
	*cache.Recall
	known cache.Known
	// baseline is what the engine has left for the next run.
	baseline *model.KeptBaseline
}

func (j *job) recall(s *suite, mutants []*model.Mutant) (*recalled, error) {
	host, _ := os.Hostname() // it has a name on each system that mutbox runs on
	described := cache.Suite{
		Name: s.Name, Surroundings: j.surroundings(s), EachFile: j.filesOf(s), IsSettings: j.tree.IsSettings,
		SeesOriginal: !j.backend.Info().Has(sandbox.Isolated), Machine: fmt.Sprint(host, j.backend.Info().CPUs),
	}
	if !j.cfg.Isolate {
		described.Units = s.Units
	}
	state, err := cache.Describe(described)
	if err != nil {
		return nil, err
	}
	// A stranger's tests must not leave code for a later run in the same folder.
	if !j.cfg.Untrusted {
		builds := state.Builds(j.cfg.Root)
		s.useBuilds(builds, j.limits())
		j.offerBuilds(s, builds)
	}
	found, err := cache.At(j.cfg.Root, j.cfg.Cache.Dir).Recall(state, j.secrets.Unmask)
	if err != nil {
		return nil, err
	}
	if found.Unusable != nil {
		j.notice(found.Unusable.Error())
	}
	return &recalled{Recall: found, known: found.Known(mutants)}, nil
}

// lend gives the engine what earlier runs have found, and has it record what this one's verdicts rest on.
func (j *job) lend(r *recalled, s *suite, options *engine.Options) {
	options.Runner, options.KeepsBasis, options.Former = r.Recording(s.savingBuilds(options.Runner)), true, r.Former()
	r.Expect(options.Mutants)
	options.KeptBaseline, options.Keep = r.Baseline(), func(kept model.KeptBaseline) { r.baseline = &kept }
	options.Changes = func() *model.Changes { return r.Changes(s.sandbox.Opened()) }
	if !r.MayOffer() {
		return
	}
	mutants := options.Mutants
	options.Recall = func() map[string]model.Offer {
		offers := r.Offers(mutants, s.sandbox.Opened())
		for id, offer := range offers {
			offer.Verdict = j.unmasking().verdict(offer.Verdict)
			offers[id] = offer
		}
		return offers
	}
}

// remember saves a finished suite's verdicts. If the cache kept less than half of them, the report says why.
func (j *job) remember(r *recalled, own *observer, journal []store.Record) {
	run := cache.Run{
		Baseline: own.baseline, Records: own.records(), Notices: slices.Sorted(maps.Keys(own.said)), Opened: own.suite.sandbox.Opened(),
		Resumed: map[string]bool{}, Kept: r.baseline, Mask: j.secrets.Mask,
	}
	for _, record := range journal {
		run.Resumed[record.Mutant] = true
	}
	if err := r.Save(run); err != nil {
		j.notice("the verdicts are not cached: " + err.Error())
	}
	kept := 0
	for _, record := range run.Records {
		if record.Verdict.Cached {
			kept++
		}
	}
	if report := own.report.Mutbox; 2*kept < len(own.pending) {
		report.CacheLoss = cmp.Or(report.CacheLoss, r.Cause())
	}
}

// filesOf visits a suite's snapshot without the stand-in for git, or each commit would cost all verdicts.
func (j *job) filesOf(s *suite) func(func(*tar.Header, io.Reader) error) error {
	return func(visit func(*tar.Header, io.Reader) error) error {
		return s.snapshot.EachFile(func(header *tar.Header, content io.Reader) error {
			if !j.cfg.CopyGit && paths.Within(header.Name, ".git") {
				return nil
			}
			return visit(header, content)
		})
	}
}

// surroundings describes all that a verdict depends on besides the project's files. It has no path of this machine,
// so that machines can share a cache.
func (j *job) surroundings(s *suite) map[string]string {
	program, _ := os.Executable() // without it, the version stands for it
	programs, interpreter := slices.Clone(s.Watched), j.cfg.Python
	var local []string
	if s.sandbox.ImageID == "" {
		local = cache.Unpackaged("/usr/local")
		// A borrowed toolchain counts by its contents, not by its path.
		programs, interpreter = append(programs, cache.SystemRecords...), ""
	}
	var sources, targets []string
	for _, mount := range j.cfg.Mounts {
		sources, targets = append(sources, mount.Source), append(targets, mount.Target)
	}
	quoted := func(texts ...[]string) string { return fmt.Sprintf("%q", texts) }
	return map[string]string{
		"mutbox":                                 quoted([]string{j.ui.Version, cache.Fingerprint(j.cfg.Root, []string{program}, nil)}),
		"the sandbox":                            quoted([]string{runtime.GOOS, runtime.GOARCH, j.backend.Info().ID}),
		"an option":                              quoted([]string{interpreter, j.cfg.VerdictKey()}, targets),
		"the toolchain, a dependency or a mount": quoted([]string{s.Runtime, s.sandbox.ImageID, cache.Fingerprint(j.cfg.Root, programs, sources)}, s.Settings, local),
	}
}
