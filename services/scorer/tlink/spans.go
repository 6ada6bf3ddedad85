package tlink

import (
	"cmp"
	"slices"
	"sort"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
	"github.com/medrel/medrel/internal/temporal"
)

type mention struct {
	*medrelv1.Mention
	kind  temporal.Kind
	place int
	// matches are the other side's mentions that its span falls on, in file order.
	matches []*mention
}

// matchSpans fills in the matches of both sides, by the official rule: a span that
// starts first needs one character of the other, and one that starts later needs
// the other to go on for two.
func matchSpans(a, b *side) error {
	sorted, pairs := [2][]*mention{byStart(a), byStart(b)}, 0
	for i, others := range [2][]*mention{sorted[1], sorted[0]} {
		for _, first := range sorted[i] {
			// Two that start together are met once, from a.
			from := sort.Search(len(others), func(k int) bool { return int(others[k].GetStart()) >= int(first.GetStart())+i })
			for _, second := range others[from:] {
				if second.GetStart() >= first.GetEnd() {
					break
				}
				if pairs++; pairs > limits.MentionPairs {
					return fault.LimitExceeded.Errorf("more than %d pairs of gold and predicted mentions overlap: check their offsets", limits.MentionPairs)
				}
				if first.kind != second.kind {
					continue
				}
				first.matches = append(first.matches, second)
				if second.GetStart() == first.GetStart() || first.GetEnd()-second.GetStart() >= 2 {
					second.matches = append(second.matches, first)
				}
			}
		}
	}
	for _, m := range slices.Concat(sorted[:]...) {
		slices.SortFunc(m.matches, func(x, y *mention) int { return cmp.Compare(x.place, y.place) })
	}
	return nil
}

// byStart returns the mentions that can match, in text order.
func byStart(s *side) []*mention {
	mentions := slices.DeleteFunc(slices.Clone(s.mentions), func(m *mention) bool { return m.GetEnd() <= m.GetStart() || temporal.Wordless(m.Mention) })
	slices.SortFunc(mentions, func(x, y *mention) int { return cmp.Compare(x.GetStart(), y.GetStart()) })
	return mentions
}

// namesake returns the mention that one with no match is taken for all the same:
// as in the official scripts, that with its id. It must also have the same type,
// since ids of two annotation schemes coincide only by chance.
func (s *side) namesake(m *mention) *mention {
	if other := s.byID[m.GetId()]; other != nil && other.GetType() == m.GetType() {
		return other
	}
	return nil
}

func spanScores(gold, predicted *side, kind temporal.Kind) (overlapping, exact *medrelv1.HitScore) {
	var loose, strict metrics.Hits
	loose.Gold, loose.RecallHits, strict.RecallHits = gold.countMatched(kind)
	loose.Predicted, loose.PrecisionHits, strict.PrecisionHits = predicted.countMatched(kind)
	strict.Gold, strict.Predicted = loose.Gold, loose.Predicted
	return loose.Score(), strict.Score()
}

func (s *side) countMatched(kind temporal.Kind) (all, overlapping, exact int) {
	for _, m := range s.mentions {
		if m.kind != kind {
			continue
		}
		all++
		overlapping += min(1, len(m.matches))
		if slices.ContainsFunc(m.matches, func(o *mention) bool { return o.GetStart() == m.GetStart() && o.GetEnd() == m.GetEnd() }) {
			exact++
		}
	}
	return all, overlapping, exact
}
