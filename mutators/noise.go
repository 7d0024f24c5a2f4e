package mutators

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"mutbox/internal/fault"
	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// Noise is a set of kinds of mutant that tell a maintainer nothing.
type Noise = g.Noise

type noiseKind struct {
	noise Noise
	name  string
	// reason is what such a mutant is Ignored for. One that has none is not made, unless its operator is named.
	reason string
}

var noiseKinds = []noiseKind{
	{g.RequiredArgument, "required_argument", ""},
	{g.WidestCatch, "widest_catch", ""},
	{g.SpelledDefault, "spelled_default", ""},
	{g.SameCode, "same_code", ""},
	{g.NoCover, "no_cover", "excluded from coverage"},
	{g.OtherPlatform, "other_platform", "another platform"},
	{g.Stub, "stub", "abstract stub"},
	{g.Wording, "wording", "wording of a message"},
}

// unmade has the kinds that have no reason.
const unmade = g.RequiredArgument | g.WidestCatch | g.SpelledDefault | g.SameCode

// NoiseNames lists the names that SelectNoise takes.
func NoiseNames() []string {
	names := []string{"all"}
	for _, kind := range noiseKinds {
		names = append(names, kind.name)
	}
	return names
}

// SelectNoise returns the kinds that are named, in any letter case.
func SelectNoise(names []string) (noise Noise, err error) {
	for _, name := range names {
		if !slices.Contains(NoiseNames(), strings.ToLower(name)) {
			return 0, fault.Refuse("%q is no kind of noise", name).WithHint("choose among %s", strings.Join(NoiseNames(), ", "))
		}
		for _, kind := range noiseKinds {
			if strings.EqualFold(name, kind.name) || strings.EqualFold(name, "all") {
				noise |= kind.noise
			}
		}
	}
	return noise, nil
}

// IsNoiseReason reports whether a mutant that is Ignored for this reason is noise.
func IsNoiseReason(reason string) bool {
	return reason != "" && slices.ContainsFunc(noiseKinds, func(kind noiseKind) bool { return kind.reason == reason })
}

func reasonOf(noise Noise) string {
	for _, kind := range noiseKinds {
		if kind.reason != "" && noise&kind.noise != 0 {
			return kind.reason
		}
	}
	return ""
}

// markRegions gives each proposal the noise of the regions that hold its site.
func (w *walker) markRegions() {
	for noise, spans := range w.regions {
		slices.SortFunc(spans, func(a, b syntax.Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
		// Each span now reaches as far as any that starts before it, so one look-up is enough.
		for i := 1; i < len(spans); i++ {
			spans[i].End = max(spans[i].End, spans[i-1].End)
		}
		for _, p := range w.proposals {
			if i := sort.Search(len(spans), func(i int) bool { return spans[i].Start > p.site.Start }); i > 0 && p.site.End <= spans[i-1].End {
				p.noise |= noise
			}
		}
	}
}

// markSameCode marks the mutants that compile to the original, or to the code of an earlier default mutant.
func markSameCode(groups [][]*proposal) {
	seen := map[string]bool{}
	for _, equals := range groups {
		at := slices.IndexFunc(equals, func(p *proposal) bool { return p.after != "" })
		if at < 0 {
			continue
		}
		if code := equals[at]; code.after == code.before || seen[code.after] {
			for _, p := range equals {
				p.noise |= g.SameCode
			}
		} else {
			seen[code.after] = slices.ContainsFunc(equals, func(p *proposal) bool { return p.operator.Default && p.noise&unmade == 0 })
		}
	}
}
