package pairing

import (
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// markBroader adds to each candidate's Broader, given the entities that are broader than each entity.
func markBroader(candidates []*medrelv1.Candidate, broader func(entity int32) []int32) {
	type pair struct{ head, tail, passage int32 }
	indexes := make(map[pair]int32, len(candidates))
	for i, c := range candidates {
		indexes[pair{c.GetHead(), c.GetTail(), c.GetPassage()}] = int32(i)
	}
	for _, c := range candidates {
		add := func(head, tail int32) {
			if i, ok := indexes[pair{head, tail, c.GetPassage()}]; ok {
				c.Broader = append(c.Broader, i)
			}
		}
		for _, head := range broader(c.GetHead()) {
			add(head, c.GetTail())
		}
		for _, tail := range broader(c.GetTail()) {
			add(c.GetHead(), tail)
		}
		slices.Sort(c.GetBroader())
		c.Broader = slices.Compact(c.GetBroader())
	}
}

// Keep returns some of the candidates, with their Broader numbered anew.
func Keep(candidates []*medrelv1.Candidate, keep func(*medrelv1.Candidate) bool) (kept []*medrelv1.Candidate) {
	numbers := map[int32]int32{}
	for i, c := range candidates {
		if keep(c) {
			numbers[int32(i)], kept = int32(len(kept)), append(kept, c)
		}
	}
	for _, c := range kept {
		before := c.GetBroader()
		c.Broader = nil
		for _, i := range before {
			if number, ok := numbers[i]; ok {
				c.Broader = append(c.Broader, number)
			}
		}
	}
	return kept
}
