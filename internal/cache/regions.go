package cache

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"mutbox/internal/model"
)

// packedProbes has two varints for each probe: how many regions it lies past the last one, and its offset in its region.
type packedProbes []byte

// regions are today's, in the order of their probes. Their names and scopes are digests.
type regions []model.Region

// newRegions tells regions of one name apart by their order. If their number changes, so do all their names.
func newRegions(all []model.Region) regions {
	slices.SortFunc(all, func(a, b model.Region) int { return cmp.Compare(a.First, b.First) })
	count, seen := map[string]int{}, map[string]int{}
	for i, r := range all {
		all[i].Name, all[i].Scope = digest(r.Scope, r.Name), digest(r.Scope)
		count[all[i].Name]++
	}
	for i, r := range all {
		if seen[r.Name]++; count[r.Name] > 1 {
			all[i].Name = digest(r.Name, seen[r.Name], count[r.Name])
		}
	}
	return all
}

func (rs regions) stored() (scopes []string, stored []region) {
	index := map[string]int{}
	for _, r := range rs {
		if _, listed := index[r.Scope]; !listed {
			index[r.Scope], scopes = len(scopes), append(scopes, r.Scope)
		}
		stored = append(stored, region{r.Name, index[r.Scope]})
	}
	return scopes, stored
}

// spansOf returns the regions whose scope is a file.
func (rs regions) spansOf(file string) (spans []model.Span) {
	scope := digest(file)
	for _, r := range rs {
		if r.Scope == scope {
			spans = append(spans, r.Span)
		}
	}
	return spans
}

// pack takes probes in order. It reports false if some lie in no region.
func (rs regions) pack(probes []model.Probe) (packed packedProbes, whole bool) {
	last, whole := 0, true
	for _, probe := range probes {
		at := last + sort.Search(len(rs)-last, func(i int) bool { return rs[last+i].Last >= probe })
		if at == len(rs) || rs[at].First > probe {
			whole = false
			continue
		}
		packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(at-last)), uint64(probe-rs[at].First))
		last = at
	}
	return packed, whole
}

// A relocation says where each region of a stored baseline is today.
type relocation []struct {
	model.Span
	// stays says that it has that span. Otherwise it is lost if its scope still has probes.
	stays, lost bool
}

// relocate returns nil if today has probes in code that is as it was but had none, since any test may reach those.
func (rs regions) relocate(old *storedBaseline, hasChanged func(function string) bool) relocation {
	hadProbes, hasProbes, spans := map[string]bool{}, map[string]bool{}, map[string]model.Span{}
	for _, scope := range old.Scopes {
		hadProbes[scope] = true
	}
	for _, r := range rs {
		if !hadProbes[r.Scope] && !hasChanged(r.Function) {
			return nil
		}
		hasProbes[r.Scope], spans[r.Name] = true, r.Span
	}
	moves := make(relocation, len(old.Regions))
	for i, r := range old.Regions {
		if r.Scope < 0 || r.Scope >= len(old.Scopes) {
			return nil
		}
		moves[i].Span, moves[i].stays = spans[r.Name]
		moves[i].lost = !moves[i].stays && hasProbes[old.Scopes[r.Scope]]
	}
	return moves
}

// unpack returns today's probes in order, without those that are out of scope. It reports false if any is lost.
func (moves relocation) unpack(packed packedProbes) (probes []model.Probe, whole bool) {
	at, whole := uint64(0), true
	for len(packed) > 0 {
		var step, offset uint64
		for _, number := range []*uint64{&step, &offset} {
			var size int
			if *number, size = binary.Uvarint(packed); size <= 0 {
				return nil, false
			}
			packed = packed[size:]
		}
		if at += step; at >= uint64(len(moves)) {
			return nil, false
		}
		if move := moves[at]; move.stays && offset <= uint64(move.Last-move.First) {
			probes = append(probes, move.First+model.Probe(offset))
		} else if move.stays || move.lost {
			whole = false
		}
	}
	slices.Sort(probes)
	return probes, whole
}
