package decision_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/decision"
	"github.com/medrel/medrel/internal/temporal"
)

// scored takes pairs as head, tail and the probabilities of BEFORE, AFTER and OVERLAP.
func scored(pairs ...[5]float32) decision.Scored {
	s := decision.Scored{Entities: make([]*medrelv1.Entity, 12), Task: &medrelv1.Task{RelatesMentions: true, Temporal: true, Relations: []*medrelv1.RelationType{
		{Label: "BEFORE", Inverse: "AFTER"}, {Label: "AFTER"}, {Label: "OVERLAP", Symmetric: true},
	}}}
	for c, p := range pairs {
		s.Candidates = append(s.Candidates, &medrelv1.Candidate{Head: int32(p[0]), Tail: int32(p[1])})
		for i, r := range s.Task.GetRelations() {
			s.Scores = append(s.Scores, &medrelv1.CandidateScore{Candidate: int32(c), Label: r.GetLabel(), Probability: p[2+i]})
		}
	}
	return s
}

func decide(s decision.Scored) (links []string) {
	for _, c := range s.Decide(func(string) float32 { return 0.5 }) {
		links = append(links, fmt.Sprintf("%d %s %d %.2f", c.Head, c.Label, c.Tail, c.Probability))
	}
	return links
}

func TestLinksAreAcceptedByConfidenceAndWrittenInTextOrder(t *testing.T) {
	cycle := scored([5]float32{1, 2, 0.9, 0, 0}, [5]float32{0, 2, 0.1, 0.6, 0.1}, [5]float32{0, 1, 0.8, 0, 0})
	assert.Equal(t, []string{"0 BEFORE 1 0.80", "1 BEFORE 2 0.90"}, decide(cycle))

	cycle.Given = true
	assert.Equal(t, []string{"0 BEFORE 1 1.00", "0 BEFORE 2 0.12", "1 BEFORE 2 1.00"}, decide(cycle), "each given pair gets its best consistent label")

	cycle.Task.AllowContradictions = true
	assert.Equal(t, []string{"0 BEFORE 1 1.00", "0 AFTER 2 0.75", "1 BEFORE 2 1.00"}, decide(cycle))
}

func TestAPairsTwoOrdersAreOneLink(t *testing.T) {
	assert.Equal(t, []string{"0 AFTER 1 0.60"}, decide(scored([5]float32{0, 1, 0.1, 0.4, 0}, [5]float32{1, 0, 0.8, 0, 0})))
}

func TestNoProbabilitiesGiveAContradiction(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var pairs [][5]float32
		for _, p := range random.Perm(144)[:60] {
			if p/12 != p%12 {
				pairs = append(pairs, [5]float32{float32(p / 12), float32(p % 12), random.Float32(), random.Float32(), random.Float32() / 2})
			}
		}
		s := scored(pairs...)
		s.Given = seed%2 == 0
		choices, graph := s.Decide(func(string) float32 { return 0.2 }), temporal.NewGraph(12)
		require.NotEmpty(t, choices)
		for _, c := range choices {
			require.NotEqual(t, temporal.Contradicts, graph.Add(int(c.Head), int(c.Tail), temporal.Merge(c.Label)))
		}
		if s.Given {
			require.Len(t, choices, len(pairs))
		}
	}
}

func TestNoLinkGoesAgainstTheDates(t *testing.T) {
	s := scored([5]float32{0, 1, 0, 0, 0.9}, [5]float32{1, 2, 0.8, 0.6, 0})
	s.Entities[0], s.Entities[2] = &medrelv1.Entity{Time: "2021-03-12"}, &medrelv1.Entity{Time: "2019-06"}
	assert.Equal(t, []string{"0 OVERLAP 1 0.90", "1 AFTER 2 0.60"}, decide(s))
}

func TestTimelineFollowsDatesAndLinks(t *testing.T) {
	entities := []*medrelv1.Entity{{Time: "2030"}, {}, {Time: "2030-01-02"}, {Time: "2014"}, {}}
	steps := decision.Timeline(entities, []decision.Choice{
		{Head: 0, Tail: 1, Label: "OVERLAP"}, {Head: 1, Tail: 2, Label: "DURING"}, {Head: 3, Tail: 4, Label: "OVERLAP"},
	})
	require.Len(t, steps, 2)
	assert.Equal(t, []int32{3, 4}, steps[0].GetEntities())
	assert.Equal(t, "2030-01-02", steps[1].GetTime())
	assert.Equal(t, []int32{0}, steps[1].GetAfter())
}

func TestARelationThatSeveralPassagesStateIsReportedOnce(t *testing.T) {
	s := scored([5]float32{0, 1, 0.6, 0, 0.7}, [5]float32{0, 1, 0.9, 0, 0}, [5]float32{1, 0, 0, 0, 0.8})
	s.Task.RelatesMentions, s.Task.Temporal = false, false
	assert.Equal(t, []string{"0 BEFORE 1 0.90", "1 OVERLAP 0 0.80"}, decide(s))
}

func TestTheWordingHoldsBackOnlyAnAdverseEffect(t *testing.T) {
	s := decision.Scored{Task: &medrelv1.Task{Relations: []*medrelv1.RelationType{{Label: "HARMS", AdverseEffect: true}, {Label: "TREATS"}}}}
	for _, pair := range []struct {
		tail          int32
		assertion     medrelv1.RelationAssertion
		harms, treats float32
	}{
		{1, medrelv1.RelationAssertion_RELATION_ASSERTION_INDICATION, 0.9, 0.8},
		{2, medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED, 0.7, 0.1},
		{2, medrelv1.RelationAssertion_RELATION_ASSERTION_SUSPECTED, 0.3, 0.2}, // another passage
	} {
		at := int32(len(s.Candidates))
		s.Candidates = append(s.Candidates, &medrelv1.Candidate{Tail: pair.tail, Assertion: pair.assertion})
		s.Scores = append(s.Scores,
			&medrelv1.CandidateScore{Candidate: at, Label: "HARMS", Probability: pair.harms}, &medrelv1.CandidateScore{Candidate: at, Label: "TREATS", Probability: pair.treats})
	}
	assert.Equal(t, []string{"0 TREATS 1 0.80", "0 HARMS 2 0.70"}, decide(s))
	assert.Len(t, s.Decide(func(string) float32 { return 0 }), 4)
	var rest []string
	for _, c := range s.HeldBack(func(string) float32 { return 0.5 }) {
		rest = append(rest, fmt.Sprintf("%s %d %.1f %v", c.Label, c.Tail, c.Probability, c.Assertion))
	}
	assert.Equal(t, []string{"HARMS 1 0.9 RELATION_ASSERTION_INDICATION", "TREATS 2 0.2 RELATION_ASSERTION_UNSPECIFIED"}, rest)
}
