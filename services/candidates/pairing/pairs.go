package pairing

import (
	"cmp"
	"iter"
	"slices"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
)

// occurrence is a mention as one of its entities has it.
type occurrence struct{ entity, mention int32 }

type mentionPair struct{ head, tail occurrence }

// pair returns the candidates, without features. Each one's mention pairs are
// ordered by head, then tail.
func pair(t *medrelv1.Task, entities []*medrelv1.Entity, places []place) ([]*medrelv1.Candidate, error) {
	all := mentionPairs(t, entities, places)
	count := 0
	for range all {
		if count++; count > limits.MentionPairs {
			return nil, fault.LimitExceeded.Errorf("the document has more than %d pairs of mentions within %d word pieces of each other: split it",
				limits.MentionPairs, t.GetMaxDistance())
		}
	}
	pairs := slices.AppendSeq(make([]mentionPair, 0, count), all)
	slices.SortFunc(pairs, func(a, b mentionPair) int {
		return int(cmp.Or(a.head.entity-b.head.entity, a.tail.entity-b.tail.entity, a.head.mention-b.head.mention, a.tail.mention-b.tail.mention))
	})
	var candidates []*medrelv1.Candidate
	var c *medrelv1.Candidate
	for _, p := range pairs {
		if c == nil || c.GetHead() != p.head.entity || c.GetTail() != p.tail.entity {
			c = &medrelv1.Candidate{Head: p.head.entity, Tail: p.tail.entity}
			candidates = append(candidates, c)
		}
		c.HeadMentions = append(c.HeadMentions, p.head.mention)
		c.TailMentions = append(c.TailMentions, p.tail.mention)
	}
	return candidates, nil
}

// mentionPairs yields each pair once. Two entities of one type are tried in both
// orders, unless all relations between them are symmetric: then the one that is
// mentioned first is the head.
func mentionPairs(t *medrelv1.Task, entities []*medrelv1.Entity, places []place) iter.Seq[mentionPair] {
	directed := map[[2]string]bool{}
	for _, r := range t.GetRelations() {
		types := [2]string{r.GetHeadType(), r.GetTailType()}
		directed[types] = directed[types] || !r.GetSymmetric()
	}
	tracks := tracksByType(entities, places)
	return func(yield func(mentionPair) bool) {
		for types, isDirected := range directed {
			heads, tails := tracks[types[0]], tracks[types[1]]
			sameType := types[0] == types[1]
			for head, tail := range heads.followedBy(tails, int(t.GetMaxDistance())) {
				if sameType && !isDirected && head.entity > tail.entity {
					head, tail = tail, head
				}
				if !yield(mentionPair{head, tail}) {
					return
				}
			}
			if sameType && !isDirected {
				continue
			}
			for tail, head := range tails.followedBy(heads, int(t.GetMaxDistance())) {
				if !yield(mentionPair{head, tail}) {
					return
				}
			}
		}
	}
}

// track is the occurrences of one entity type, in text order.
type track struct {
	places      []place
	occurrences []occurrence
	// nextOther is, for each occurrence, the next one of another entity. Skipping
	// by it keeps the work in step with the pairs found.
	nextOther []int
}

func tracksByType(entities []*medrelv1.Entity, places []place) map[string]track {
	byType := map[string][]occurrence{}
	for i, e := range entities {
		for _, mention := range e.GetMentions() {
			byType[e.GetType()] = append(byType[e.GetType()], occurrence{int32(i), mention})
		}
	}
	tracks := map[string]track{}
	for entityType, occurrences := range byType {
		t := track{places, occurrences, make([]int, len(occurrences))}
		slices.SortFunc(occurrences, t.compare)
		for i, next := len(occurrences)-1, len(occurrences); i >= 0; i-- {
			if i+1 < len(occurrences) && occurrences[i+1].entity != occurrences[i].entity {
				next = i + 1
			}
			t.nextOther[i] = next
		}
		tracks[entityType] = t
	}
	return tracks
}

func (t track) compare(a, b occurrence) int {
	return cmp.Or(t.places[a.mention].first-t.places[b.mention].first, int(a.mention-b.mention), int(a.entity-b.entity))
}

// followedBy yields each occurrence of t with those of other entities in later
// that come after it within the distance.
func (t track) followedBy(later track, distance int) iter.Seq2[occurrence, occurrence] {
	return func(yield func(a, b occurrence) bool) {
		from := 0
		for _, a := range t.occurrences {
			for from < len(later.occurrences) && t.compare(later.occurrences[from], a) <= 0 {
				from++
			}
			for i := from; i < len(later.occurrences); {
				b := later.occurrences[i]
				if gap(t.places[a.mention], t.places[b.mention]) > distance {
					break
				}
				if b.entity == a.entity {
					i = later.nextOther[i]
					continue
				}
				if !yield(a, b) {
					return
				}
				i++
			}
		}
	}
}
