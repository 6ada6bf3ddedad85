package tlink

import (
	"errors"
	"regexp"
	"strings"

	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/internal/metrics"
)

// neverHits matches an end that is empty or names a SECTIME tag.
var neverHits = regexp.MustCompile(`^(S\d+)?$`)

// asWritten is the oo measure: no closure, no inverses and no symmetry.
func asWritten(gold, predicted *side, bySpan, merge bool, counted labelSet) (h metrics.Hits, _ error) {
	var errs [2]error
	h.Predicted, h.PrecisionHits, errs[0] = predicted.writtenIn(gold, bySpan, merge, counted)
	h.Gold, h.RecallHits, errs[1] = gold.writtenIn(predicted, bySpan, merge, counted)
	return h, errors.Join(errs[:]...)
}

func (s *side) writtenIn(other *side, bySpan, merge bool, counted labelSet) (links, hits int, _ error) {
	written := make(map[link]bool, len(other.links))
	for _, l := range other.links {
		written[l.folded(merge)] = true
	}
	readings := 0
	for _, l := range s.links {
		if !counted.has(l.relation) {
			continue
		}
		links++
		if neverHits.MatchString(l.from) || neverHits.MatchString(l.to) {
			continue
		}
		froms, tos := s.idsIn(other, l.from, bySpan), s.idsIn(other, l.to, bySpan)
		if readings += max(len(froms), len(tos), len(froms)*len(tos)); readings > limits.MentionPairs {
			return 0, 0, fault.LimitExceeded.Errorf("overlapping mentions give its links more than %d readings: check their offsets", limits.MentionPairs)
		}
		if anyWritten(written, froms, tos, l.folded(merge)) {
			hits++
		}
	}
	return links, hits, nil
}

// folded has the label in the form that is compared.
func (l link) folded(merge bool) link {
	if l.label = strings.ToUpper(l.label); merge || l.label == "SIMULTANEOUS" {
		l.label = l.relation.String()
	}
	return l
}

func anyWritten(written map[link]bool, froms, tos []string, l link) bool {
	for _, l.from = range froms {
		for _, l.to = range tos {
			if l.from != "" && l.to != "" && written[l] {
				return true
			}
		}
	}
	return false
}

// idsIn returns the ids that the other side may have for one of this side's.
func (s *side) idsIn(other *side, id string, bySpan bool) (ids []string) {
	m := s.byID[id]
	if !bySpan || m == nil || len(m.matches) == 0 && other.namesake(m) != nil {
		return []string{id}
	}
	for _, match := range m.matches {
		ids = append(ids, match.GetId())
	}
	return ids
}
