package corpus_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
	"github.com/medrel/medrel/trainer/corpus"
	"github.com/medrel/medrel/trainer/recipe"
	"github.com/medrel/medrel/trainer/tcm/tcmtest"
)

func TestFoldsShareNoPair(t *testing.T) {
	dir := t.TempDir()
	r, err := recipe.Read(tcmtest.Write(t, dir))
	require.NoError(t, err)
	source, err := corpus.Read(filepath.Join(dir, "tcm"), r.Task.Proto())
	require.NoError(t, err)
	// Each pair is also in one document with all the others.
	review := &medrelv1.Document{PartlyLabelled: true}
	for _, doc := range source.Documents {
		review.Relations, review.NonRelations = append(review.Relations, doc.GetRelations()...), append(review.NonRelations, doc.GetNonRelations()...)
	}
	documents := slices.Concat(source.Documents, []*medrelv1.Document{review})
	require.True(t, corpus.PartlyLabelled(documents))
	pairsOf := func(docs []*medrelv1.Document) map[[2]string]int {
		instances := map[[2]string]int{}
		for _, doc := range docs {
			for _, r := range slices.Concat(doc.GetRelations(), doc.GetNonRelations()) {
				instances[[2]string{r.GetHeadId(), r.GetTailId()}]++
			}
		}
		return instances
	}
	var tested []*medrelv1.Document
	for fold := range 5 {
		train, test := corpus.FoldByPair(documents, 5, fold, 1)
		trained := pairsOf(train)
		for pair := range pairsOf(test) {
			assert.NotContains(t, trained, pair)
		}
		assert.Len(t, trained, 40)
		assert.Len(t, test[len(test)-1].GetRelations(), 5, "one related pair of each label")
		tested = append(tested, test...)
	}
	assert.Equal(t, pairsOf(documents), pairsOf(tested))
}

func TestOnlyLabelledPairsAreLearnedAndScored(t *testing.T) {
	task := &medrelv1.Task{EntityTypes: []string{"H", "D"}, Relations: []*medrelv1.RelationType{{Label: "treats", HeadType: "H", TailType: "D"}}, MaxDistance: 99}
	source := &medrelv1.Document{
		Text: "hyn?", PartlyLabelled: true,
		Relations:    []*medrelv1.ConceptRelation{{Type: "treats", HeadId: "h", TailId: "y"}},
		NonRelations: []*medrelv1.ConceptRelation{{Type: "treats", HeadId: "h", TailId: "n"}},
	}
	for i, id := range source.GetText() {
		source.Mentions = append(source.Mentions, &medrelv1.Mention{Start: int32(i), End: int32(i) + 1, Type: "HDDD"[i : i+1], ConceptIds: []string{string(id)}})
	}
	tokenizer, err := wordpiece.New([]byte("[UNK]"), wordpiece.Options{})
	require.NoError(t, err)
	d, err := corpus.Prepare(task, tokenizer, source)
	require.NoError(t, err)
	require.Len(t, d.Step.GetCandidates(), 2)
	assert.Equal(t, []bool{true, false}, []bool{d.Related(0), d.Related(1)})

	var tally corpus.PairTally
	for _, p := range [][2]float32{{0.9, 0.6}, {0.4, 0.1}, {0.3, 0.6}} {
		tally.Add(d, []*medrelv1.CandidateScore{{Label: "treats", Probability: p[0]}, {Candidate: 1, Label: "treats", Probability: p[1]}}, map[string]float32{"treats": 0.5})
	}
	counts := map[string][3]int32{}
	for _, row := range tally.Scores() {
		counts[row.Name] = [3]int32{row.Score.GetTruePositives(), row.Score.GetFalsePositives(), row.Score.GetFalseNegatives()}
	}
	assert.Equal(t, map[string][3]int32{"instances": {1, 2, 2}, "instances/treats": {1, 2, 2}, "pairs": {1, 0, 0}, "pairs/treats": {1, 0, 0}}, counts)
}
