package pairing_test

import (
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/services/candidates/pairing"
)

// withIDs is marked, with each word's length for its id.
func withIDs(source string) *medrelv1.GenerateRequest {
	req := marked(source)
	for word := range strings.FieldsSeq(req.GetDocument().GetText()) {
		req.PieceIds = append(req.PieceIds, int32(len(word)))
	}
	return req
}

// cluesOf returns those of one kind that the first candidate has.
func cluesOf(t *testing.T, kind pairing.ClueKind, source string) []pairing.Clue {
	t.Helper()
	req := withIDs(source)
	for _, clues := range pairing.Clues(req, generate(t, req)) {
		return slices.DeleteFunc(clues, func(c pairing.Clue) bool { return c.Kind() != kind })
	}
	return nil
}

func TestWordCluesFollowTheWordingAndNotTheNames(t *testing.T) {
	words := func(source string) []pairing.Clue { return cluesOf(t, pairing.WordClue, source) }
	caused := words("{C=A lithium} caused {D=B tremor}")
	require.NotEmpty(t, caused)
	assert.Equal(t, caused, words("{C=X tin} caused {D=Y rash}"))
	assert.NotEqual(t, caused, words("{C=A lithium} relieved {D=B tremor}"))
	assert.NotEqual(t, caused, words("{D=B tremor} caused {C=A lithium}"))
	assert.Equal(t, words("{C x} a a a a bb a a a a. {D y}"), words("{C x} a a a a ccc a a a a. {D y}"), "what lies between sentences does not count")
	assert.NotEqual(t, words("{C x} a a a a bb a a a a {D y}"), words("{C x} a a a a ccc a a a a {D y}"))
}

func TestOnlyLinkedEntitiesGiveConceptClues(t *testing.T) {
	assert.Len(t, cluesOf(t, pairing.ConceptClue, "{C=A x} {D y}"), 1)
	assert.Empty(t, cluesOf(t, pairing.PairClue, "{C=A x} {D y}"))
	assert.Len(t, cluesOf(t, pairing.PairClue, "{C=A x} {D=B y}"), 1)
	assert.NotEqual(t, cluesOf(t, pairing.PairClue, "{C=A x} {D=B y}"), cluesOf(t, pairing.PairClue, "{C=B x} {D=A y}"))
}

// storedClues is a file of bundle format 2, which may never be changed. It gives 1 to each clue of the text below.
const storedClues = "4252b8020000803fa0b872130000803facfbf3370000803fb4e822390000803f18aa8c410000803f2c49a5470000803f340f95530000803f" +
	"f46799790000803f24d9037c0000803f4c92017f0000803ff86fb18a0000803f34dbb38c0000803ff0b51ea50000803f18415da60000803f" +
	"09756baa0000803ff89a1cc60000803f8c3542d40000803fd00604e50000803fe44682f10000803f69a088fd0000803f"

func TestStoredCluesKeepTheirMeaning(t *testing.T) {
	data, err := hex.DecodeString(storedClues)
	require.NoError(t, err)
	weights, err := pairing.ParseClueWeights(data)
	require.NoError(t, err)
	assert.Equal(t, data, weights.Marshal())

	req := withIDs("{C=D008094 lithium} caused {D=D014202 tremor}")
	doc := generate(t, req)
	weights.Weigh(req, doc)
	assert.InDelta(t, len(weights), doc.GetCandidates()[0].GetClues(), 0)
}

func TestBadCluesAreRefused(t *testing.T) {
	_, err := pairing.ParseClueWeights(make([]byte, 9))
	require.ErrorContains(t, err, "cut short")
	_, err = pairing.ParseClueWeights(pairing.ClueWeights{1: float32(math.NaN())}.Marshal())
	require.ErrorContains(t, err, "from -100 to 100")

	req := withIDs("{C x} {D y}")
	req.PieceIds = req.GetPieceIds()[:1]
	_, err = pairing.Generate(cdr(), nil, req)
	assert.ErrorContains(t, err, "1 piece_ids for 2 piece_starts")
}
