package labels_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/scorer/labels"
)

func cells(scores *medrelv1.ScoreLabelsResponse) (cells []string) {
	for _, cell := range scores.GetConfusion() {
		cells = append(cells, fmt.Sprintf("%s>%s %d", cell.GetGold(), cell.GetPredicted(), cell.GetCount()))
	}
	return cells
}

func TestRelationsAreScoredByLabel(t *testing.T) {
	relation := func(typ, head string) *medrelv1.ConceptRelation {
		return &medrelv1.ConceptRelation{Type: typ, HeadId: head, TailId: "D"}
	}
	gold := []*medrelv1.Document{{Id: "1", Relations: []*medrelv1.ConceptRelation{
		relation("treats", "a"), relation("causes", "a"), relation("treats", "b"), relation("treats", "c"),
	}}}
	predicted := []*medrelv1.Document{
		{Id: "1", Relations: []*medrelv1.ConceptRelation{relation("treats", "MESH:a"), relation("treats", "a"), relation("causes", "b"), relation("causes", "e")}},
		{Id: "not in gold", Relations: []*medrelv1.ConceptRelation{relation("treats", "c")}},
	}
	got := labels.Score(gold, predicted, medrelv1.Labelled_LABELLED_RELATIONS)
	assert.Equal(t, []string{">causes 1", "causes> 1", "treats> 1", "treats>causes 1", "treats>treats 1"}, cells(got))
	assert.Equal(t, "treats", got.GetLabels()[1].GetLabel())
	assert.InDelta(t, 1.0/3, got.GetLabels()[1].GetScore().GetRecall(), 1e-12)
	assert.InDelta(t, 0.25, got.GetMacroF1(), 1e-12)
	assert.InDelta(t, 2.0/7, got.GetMicro().GetF1(), 1e-12)
}

func TestLinksAndMentionsAreKnownByTheirSpans(t *testing.T) {
	gold := []*medrelv1.Document{{
		Mentions: []*medrelv1.Mention{{Id: "a", Type: "EVENT", End: 2}, {Id: "b", Type: "TIMEX3", Start: 3, End: 5}},
		Links:    []*medrelv1.Link{{FromId: "a", Type: "ENDED_BY", ToId: "b"}, {FromId: "b", Type: "MODIFY", ToId: "a"}, {FromId: "a", Type: "AFTER"}},
	}}
	predicted := []*medrelv1.Document{{
		Mentions: []*medrelv1.Mention{{Id: "b", Type: "EVENT", End: 2}, {Id: "a", Type: "EVENT", Start: 3, End: 5}},
		Links:    []*medrelv1.Link{{FromId: "a", Type: "AFTER", ToId: "b"}},
	}}
	assert.Equal(t, []string{"ENDED_BY> 1", "MODIFY>AFTER 1"}, cells(labels.Score(gold, predicted, medrelv1.Labelled_LABELLED_LINKS)))
	assert.Equal(t, []string{"BEFORE>BEFORE 1"}, cells(labels.Score(gold, predicted, medrelv1.Labelled_LABELLED_TLINKS)))
	assert.Equal(t, []string{"EVENT>EVENT 1", "TIMEX3>EVENT 1"}, cells(labels.Score(gold, predicted, medrelv1.Labelled_LABELLED_MENTIONS)))
}
