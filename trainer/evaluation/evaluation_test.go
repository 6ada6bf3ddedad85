package evaluation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/client"
	"github.com/medrel/medrel/trainer/evaluation"
)

var cid = &medrelv1.Task{Relations: []*medrelv1.RelationType{{Label: "CID", HeadType: "Chemical", TailType: "Disease"}}}

// example builds a document whose concepts' ids are their names, and a response to it.
type example struct{ client.Result }

func newExample(text string, names ...string) example {
	e := example{client.Result{Document: &medrelv1.Document{Id: "note", Text: text}, Response: &medrelv1.ExtractResponse{}}}
	for i, name := range names {
		before, _, _ := strings.Cut(text, name)
		start := int32(utf8.RuneCountInString(before))
		m := &medrelv1.Mention{Start: start, End: start + int32(utf8.RuneCountInString(name)), Text: name, ConceptIds: []string{name}}
		e.Document.Mentions, e.Response.Mentions = append(e.Document.Mentions, m), append(e.Response.Mentions, m)
		e.Response.Entities = append(e.Response.Entities, &medrelv1.Entity{Name: name, ConceptId: name, Mentions: []int32{int32(i)}})
	}
	return e
}

func (e example) state(head, tail string) {
	e.Document.Relations = append(e.Document.Relations, &medrelv1.ConceptRelation{Type: "CID", HeadId: head, TailId: tail})
}

// answer relates the first name to another, with a threshold of 0.5.
func (e example) answer(tail int32, probability float32, assertion medrelv1.RelationAssertion) {
	r := &medrelv1.Relation{Type: "CID", Tail: tail, Probability: probability, Assertion: assertion, BelowThreshold: probability < 0.5}
	if r.GetBelowThreshold() || assertion != 0 {
		e.Response.HeldBack = append(e.Response.HeldBack, r)
	} else {
		e.Response.Relations = append(e.Response.Relations, r)
	}
}

// mixed has one of each kind of right and wrong answer.
func mixed() example {
	e := newExample("Lithium caused tremor and thirst, not gout. Later came acne and fever.", "Lithium", "tremor", "thirst", "gout", "acne", "fever")
	for _, disease := range []string{"MESH:tremor", "thirst", "acne", "unmentioned"} {
		e.state("Lithium", disease)
	}
	e.answer(1, 0.95, 0)
	e.answer(2, 0.25, 0)
	e.answer(3, 0.75, medrelv1.RelationAssertion_RELATION_ASSERTION_DENIED)
	e.answer(4, 0.65, 0)
	e.answer(5, 0.55, 0)
	return e
}

func analyse(t *testing.T, task *medrelv1.Task, given bool, results ...client.Result) *evaluation.Analysis {
	t.Helper()
	a, err := evaluation.Analyse(t.Context(), task, results, given)
	require.NoError(t, err)
	return a
}

// counts is pairs, TP, FP and FN.
func counts(p evaluation.Part) [4]int32 {
	return [4]int32{int32(p.Pairs), p.Score.GetTruePositives(), p.Score.GetFalsePositives(), p.Score.GetFalseNegatives()}
}

func TestEachPairCountsOnceWithinOrAcross(t *testing.T) {
	a := analyse(t, cid, true, mixed().Result)
	assert.Equal(t, [4]int32{5, 2, 1, 2}, counts(a.All))
	assert.Equal(t, [4]int32{3, 1, 0, 1}, counts(a.Within))
	assert.Equal(t, [4]int32{2, 1, 1, 1}, counts(a.Across))
	assert.InDelta(t, 2.0*3/(5+4), a.All.AlwaysYes.GetF1(), 1e-9)
	assert.InDelta(t, (0.05+0.75+0.75+0.35+0.55)/5, a.Reliability.Gap(), 1e-6)
	assert.Equal(t, [2]int{1, 0}, [2]int{a.HeldBack, a.HeldBackStated})
}

func TestFromRawTextTheCorpusPlacesAPairThatWasMissed(t *testing.T) {
	e := newExample("Lithium caused tremor.", "Lithium", "tremor")
	e.state("Lithium", "tremor")
	e.Response.Entities[1].ConceptId = ""
	e.answer(1, 0.9, 0)
	a := analyse(t, cid, false, e.Result)
	assert.Equal(t, [4]int32{0, 0, 0, 1}, counts(a.Within))
	assert.Nil(t, a.Sampled)
}

func TestASymmetricRelationHoldsEitherWayRound(t *testing.T) {
	e := newExample("Warfarin and aspirin.", "Warfarin", "aspirin")
	e.state("aspirin", "Warfarin")
	e.answer(1, 0.9, 0)
	assert.Equal(t, [4]int32{1, 0, 1, 1}, counts(analyse(t, cid, true, e.Result).All))
	symmetric := &medrelv1.Task{Relations: []*medrelv1.RelationType{{Label: "CID", Symmetric: true}}}
	assert.Equal(t, [4]int32{1, 1, 0, 0}, counts(analyse(t, symmetric, true, e.Result).All))
}

func TestTheSampleIsOneToOneOverTheCorpus(t *testing.T) {
	// No document has both kinds of pair. The model finds half of the related ones, and a quarter of the others.
	var results []client.Result
	for i := range 120 {
		e := newExample(fmt.Sprintf("Drug%d and rash.", i), fmt.Sprintf("Drug%d", i), "rash")
		if i < 40 {
			e.state(fmt.Sprintf("Drug%d", i), "rash")
		}
		e.answer(1, map[bool]float32{true: 0.9, false: 0.1}[i%4 == 0 || i < 40 && i%2 == 0], 0)
		results = append(results, e.Result)
	}
	a := analyse(t, cid, true, results...)
	assert.Equal(t, [4]int32{120, 20, 20, 20}, counts(a.All))
	assert.InDeltaSlice(t, []float64{0.35, 0.63}, []float64{a.All.Interval.GetLow(), a.All.Interval.GetHigh()}, 0.015)

	sampled := counts(*a.Sampled)
	assert.Equal(t, []int32{80, 20, 20}, slices.Delete(slices.Clone(sampled[:]), 2, 3))
	assert.InDelta(t, 10, sampled[2], 5)
	assert.InDelta(t, 2.0/3, a.Sampled.AlwaysYes.GetF1(), 1e-9)
}
