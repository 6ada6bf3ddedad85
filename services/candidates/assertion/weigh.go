package assertion

import (
	"cmp"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

// asRelation is what a mention's assertion makes of its relations.
var asRelation = [...]medrelv1.RelationAssertion{
	negated:      medrelv1.RelationAssertion_RELATION_ASSERTION_NEGATED,
	hypothetical: medrelv1.RelationAssertion_RELATION_ASSERTION_HYPOTHETICAL,
	someoneElse:  medrelv1.RelationAssertion_RELATION_ASSERTION_SOMEONE_ELSE,
}

// markDoubted finds the mentions that no link gives a cause or an effect, in
// sentences that hedge about a cause: "A or B, either of which could be to blame".
func (r *reading) markDoubted(sentences []tokens) {
	explained := map[int]bool{}
	for lists, l := range r.links {
		if l.says != joined {
			explained[lists[0]], explained[lists[1]] = true, true
		}
	}
	for _, s := range sentences {
		if s.has(hedges) && s.has(causes|caused) && !s.has(supposes) {
			for i := range s {
				s[i].doubted = !explained[s[i].list]
			}
		}
	}
}

// evidence sums up the mention pairs of one drug and one disease.
type evidence struct {
	// verdict is the last statement of the cause, and affirmed the strongest that does not deny it.
	verdict  link
	affirmed medrelv1.RelationAssertion
	// against is the reason of a link that speaks against the relation, and
	// unreal that of any pair with a mention which is not present.
	against, unreal medrelv1.RelationAssertion
	// Whether any pair of present mentions exists, is joined by words, or lies outside lists.
	real, joined, inProse bool
	// given is set if the caller ruled out one of the mentions.
	given bool
	// doubted is set if one of those mentions is.
	doubted bool
}

func (r *reading) gather(candidates []*medrelv1.Candidate) (e evidence) {
	for _, c := range candidates {
		for i, head := range c.GetHeadMentions() {
			tail := c.GetTailMentions()[i]
			a, b := &r.text[r.tokenOf[head]], &r.text[r.tokenOf[tail]]
			l, linked := r.links[[2]int{a.list, b.list}]
			if unreal := cmp.Or(asRelation[r.mentions[tail].GetAssertion()], asRelation[r.mentions[head].GetAssertion()]); unreal != 0 {
				e.given = e.given || r.given[head] || r.given[tail]
				if e.unreal = cmp.Or(e.unreal, unreal); linked && l.says != indication {
					e.against = cmp.Or(e.against, unreal)
				}
				continue
			}
			e.real, e.inProse, e.doubted = true, e.inProse || !a.listed || !b.listed, e.doubted || a.doubted || b.doubted
			switch {
			case a == b, linked && l.says == joined:
				e.joined = true
			case !linked:
			case l.says == indication:
				e.against = indication
			default:
				if l.at >= e.verdict.at {
					e.verdict = l
				}
				if l.says != denied && e.affirmed != stated {
					e.affirmed = l.says
				}
			}
		}
	}
	return e
}

// weigh gives the one assertion of a pair of entities. In a note the last word on the
// cause holds. A paper denies for one drug or group what it finds in another, so there
// any word for the cause holds, and only words that join the two can rule it out.
func (r *reading) weigh(candidates []*medrelv1.Candidate) medrelv1.RelationAssertion {
	switch e := r.gather(candidates); {
	case !e.real && (!r.paper || e.against != 0 || e.given || e.unreal == asRelation[someoneElse]):
		return cmp.Or(e.against, e.unreal)
	case e.affirmed != 0 && (r.paper || e.verdict.says != denied):
		return e.affirmed
	case e.verdict.says == denied && (!r.paper || !e.joined):
		return denied
	case e.against != 0 && !e.joined && !r.paper:
		return e.against
	case e.real && !e.inProse && !e.joined:
		return listed
	case e.doubted:
		return suspected
	default:
		return joined
	}
}
