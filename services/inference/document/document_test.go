package document

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
)

func TestWindowsOwnEachPieceOnceWithContext(t *testing.T) {
	for _, encoder := range []*medrelv1.Encoder{{Window: 512, Overlap: 64}, {Window: 8, Overlap: 4}, {Window: 32}} {
		margin := int(encoder.GetOverlap()) / 2
		for n := range 1700 {
			next := 0
			for _, w := range Windows(n, encoder) {
				fits := w.Own.Start == next && w.Own.Len() > 0 && w.Read.Len() <= int(encoder.GetWindow())-2 &&
					w.Read.Start >= 0 && w.Read.Start <= max(0, w.Own.Start-margin) &&
					w.Read.End <= n && w.Read.End >= min(n, w.Own.End+margin)
				if !fits {
					t.Fatalf("%d pieces, %v: window %+v", n, encoder, w)
				}
				next = w.Own.End
			}
			require.Equal(t, n, next)
		}
	}
}

// reading is of "ab cd ef", whose pieces are a ##b c ##d e ##f.
func reading(probabilities ...[]float64) *Reading {
	r := &Reading{
		model: &medrelv1.Manifest{Task: &medrelv1.Task{EntityTypes: []string{"X", "Y"}}},
		pieces: &medrelv1.Pieces{
			Ids: []int32{1, 2, 3, 4, 5, 6}, Starts: []int32{0, 1, 3, 4, 6, 7}, Ends: []int32{1, 2, 4, 5, 7, 8},
			Continues: []bool{false, true, false, true, false, true},
		},
		Tags: Matrix{Width: 5},
	}
	for _, row := range probabilities {
		for _, p := range row {
			r.Tags.Data = append(r.Tags.Data, float32(math.Log(p+1e-9)))
		}
	}
	return r
}

func spans(mentions []*medrelv1.Mention) (all [][3]any) {
	for _, m := range mentions {
		all = append(all, [3]any{m.GetStart(), m.GetEnd(), m.GetType()})
	}
	return all
}

func TestTagsDecodeToTheMentionsTheyCameFrom(t *testing.T) {
	r := reading()
	gold := []*medrelv1.Mention{{Start: 0, End: 5, Type: "Y"}, {Start: 6, End: 8, Type: "Y"}}
	nested := []*medrelv1.Mention{{Start: 3, End: 5, Type: "X"}, {Start: 0, End: 2, Type: "other"}}
	var rows [][]float64
	for _, tag := range Tags(r.model.GetTask(), r.pieces, append(nested, gold...)) {
		rows = append(rows, make([]float64, 5))
		rows[len(rows)-1][tag] = 1
	}
	assert.Equal(t, spans(gold), spans(reading(rows...).Mentions()))
}

func TestMentionsCutNoWord(t *testing.T) {
	found := reading(
		[]float64{0.1, 0.9, 0, 0, 0}, []float64{0.6, 0, 0.4, 0, 0}, // the word is likelier a mention than not
		[]float64{1, 0, 0, 0, 0}, []float64{0.3, 0, 0, 0.7, 0}, // no mention begins inside a word
		[]float64{1, 0, 0, 0, 0}, []float64{1, 0, 0, 0, 0},
	).Mentions()
	require.Equal(t, [][3]any{{int32(0), int32(2), "X"}}, spans(found))
	assert.InDelta(t, 0.6, found[0].GetProbability(), 1e-6)
}

func TestEvidenceIsTheBestPairsSentences(t *testing.T) {
	l := &Layout{places: []place{{sentence: 0}, {sentence: 2}, {sentence: 2}, {sentence: 5}, {sentence: 7}}}
	pairs := []Pair{{Head: 0, Tail: 1}, {Head: 2, Tail: 1}, {Head: 3, Tail: 4}}
	assert.Equal(t, []int32{2, 0}, l.evidence(pairs, []float64{2, 5, 0.1}))
	assert.Equal(t, []int32{2}, l.evidence(pairs, []float64{1, 5, 0.1}))
	assert.Equal(t, []int32{5, 7, 2}, l.evidence(pairs, []float64{4, 5, 6}))
}
