package candidates_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/candidates"
	"github.com/medrel/medrel/services/candidates/lexicon"
)

func generate(t *testing.T, files map[string][]byte, features ...string) (*medrelv1.GenerateResponse, error) {
	t.Helper()
	b, err := bundle.New(&medrelv1.Manifest{Features: features, Task: &medrelv1.Task{
		Name: "cdr", EntityTypes: []string{"Chemical", "Disease"}, MaxDistance: 8,
		Relations: []*medrelv1.RelationType{{Label: "CID", HeadType: "Chemical", TailType: "Disease"}},
	}}, files)
	require.NoError(t, err)
	return candidates.NewServer(b, knowledge.Only{}).Generate(t.Context(), &medrelv1.GenerateRequest{
		ModelVersion: b.Digest, Link: true, Sentences: []*medrelv1.Span{{End: 14}}, PieceStarts: []int32{0, 8},
		Document: &medrelv1.Document{Text: "Lithium tremor", Mentions: []*medrelv1.Mention{
			{End: 7, Type: "Chemical"}, {Start: 8, End: 14, Type: "Disease"},
		}},
	})
}

func TestServerUsesTheBundlesLexiconAndFeatures(t *testing.T) {
	lex := lexicon.Learn([]*medrelv1.Document{{Mentions: []*medrelv1.Mention{{Text: "lithium", Type: "Chemical", ConceptIds: []string{"D008094"}}}}})
	got, err := generate(t, map[string][]byte{bundle.LexiconFile: lex.Marshal()}, "same_sentence", "tail_first_position", "head_first_position")
	require.NoError(t, err)
	assert.Equal(t, "D008094", got.GetEntities()[0].GetConceptId())
	assert.Equal(t, []float32{1, 0.5, 0}, got.GetCandidates()[0].GetFeatures())
}

func TestBundleWithoutLexiconLinksNothing(t *testing.T) {
	got, err := generate(t, nil)
	require.NoError(t, err)
	assert.Empty(t, got.GetEntities()[0].GetConceptId())
	assert.Len(t, got.GetCandidates(), 1)
}

func TestUnusableBundlesAreRefused(t *testing.T) {
	_, err := generate(t, nil, "phase_of_moon")
	require.ErrorIs(t, err, fault.BadBundle)
	require.ErrorContains(t, err, `"phase_of_moon": upgrade medrel`)
	_, err = generate(t, map[string][]byte{bundle.LexiconFile: []byte("junk")})
	require.ErrorIs(t, err, fault.BadBundle)
}
