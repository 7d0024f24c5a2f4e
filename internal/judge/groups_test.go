package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"mutbox/internal/model"
)

// scatter returns members in no order. Some are nested, adjacent or empty, and half never run.
func scatter(random *rand.Rand) (members []*member) {
	const lineLength = 10
	for range 6 {
		source := &model.Source{}
		for start := 0; start < 300; start += random.IntN(12) {
			end := start + random.IntN(1+random.IntN(40))
			edit := model.Edit{Start: start, End: end, Function: []string{"", "f", "g", "h"}[random.IntN(4)]}
			m := &model.Mutant{Mutant: edit, Source: source, FirstLine: start / lineLength, LastLine: end / lineLength}
			members = append(members, &member{Mutant: m, runs: random.IntN(2) == 0})
		}
	}
	random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return members
}

func TestGroupsKeepApartWhatCouldMask(t *testing.T) {
	for seed := range uint64(seeds / 5) {
		members := scatter(rand.New(rand.NewPCG(seed, 0)))
		rounds := packTwice(members)
		if packed := slices.Concat(rounds[0]...); len(packed) != len(members) || slices.ContainsFunc(members, func(m *member) bool { return !slices.Contains(packed, m) }) {
			t.Fatalf("seed %d: the first groups do not hold each member once", seed)
		}
		groups := slices.Concat(rounds[0], rounds[1])
		if 4*len(groups) > len(members) {
			t.Errorf("seed %d: %d groups for %d members", seed, len(groups), len(members))
		}
		met, second := map[[2]*member]bool{}, slices.Concat(rounds[1]...)
		for _, group := range groups {
			for at, a := range group {
				for _, b := range group[:at] {
					overlap := a.Start <= b.End && b.Start <= a.End
					shareFunction := a.Function != "" && a.Function == b.Function && (a.runs || b.runs)
					if a.Source == b.Source && (overlap || shareFunction) || met[[2]*member{a, b}] {
						t.Fatalf("seed %d: a group may not hold %+v and %+v", seed, a.Mutant, b.Mutant)
					}
					if met[[2]*member{a, b}] = true; a.runs && b.runs && (!slices.Contains(second, a) || !slices.Contains(second, b)) {
						t.Fatalf("seed %d: %+v and %+v do not both have a second group", seed, a.Mutant, b.Mutant)
					}
				}
			}
		}
	}
}

func TestACrowdCostsOneRunForEachMemberThatOutnumbersTheGroups(t *testing.T) {
	const crowd, others = 60, 40
	var members []*member
	for at := range crowd + others {
		edit := model.Edit{Start: 10 * at, End: 10*at + 1, Function: fmt.Sprint(max(at, crowd-1))}
		members = append(members, &member{Mutant: &model.Mutant{Mutant: edit, FirstLine: at, LastLine: at}, runs: true})
	}
	if rounds := packTwice(members); len(rounds[0])+len(rounds[1]) > crowd+others/3 {
		t.Errorf("%d and %d groups", len(rounds[0]), len(rounds[1]))
	}
}

func TestNoWaveIsSmallOrHuge(t *testing.T) {
	for _, count := range []int{waveSize, 2*waveSize - 1, 2 * waveSize, 30*waveSize + 7} {
		waves := inWaves(slices.Repeat([]*member{{runs: true}}, count))
		if len(slices.Concat(waves...)) != count || slices.ContainsFunc(waves, func(wave []*member) bool { return len(wave) < waveSize || len(wave) >= 2*waveSize }) {
			t.Errorf("%d members are in %d waves, the first of %d", count, len(waves), len(waves[0]))
		}
	}
}

func TestMembersThatNeverRunMakeNoFurtherWave(t *testing.T) {
	members := slices.Repeat([]*member{{runs: true}, {}, {}}, waveSize)
	if waves := inWaves(members); len(waves) != 1 || len(waves[0]) != len(members) {
		t.Errorf("%d waves", len(waves))
	}
}
