package tokenizer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	medrelv1 "github.com/medrel/medrel/gen/medrel/v1"
	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/fault"
	"github.com/medrel/medrel/internal/limits"
	"github.com/medrel/medrel/services/tokenizer"
)

const vocab = "[PAD]\n[UNK]\n[CLS]\n[SEP]\ncafe\nCafé\nrash\n##es\n"

func tokenize(t *testing.T, vocab string, uncased bool, req *medrelv1.TokenizeRequest) (*medrelv1.TokenizeResponse, error) {
	t.Helper()
	manifest := &medrelv1.Manifest{Scripts: []string{"Latin"}, Encoder: &medrelv1.Encoder{Lowercase: uncased, StripAccents: uncased}}
	b, err := bundle.New(manifest, map[string][]byte{bundle.VocabFile: []byte(vocab)})
	require.NoError(t, err)
	if req.GetModelVersion() == "" {
		req.ModelVersion = b.Digest
	}
	return tokenizer.NewServer(b).Tokenize(t.Context(), req)
}

func TestTokenizeFollowsTheBundle(t *testing.T) {
	for uncased, want := range map[bool][]int32{true: {4, 6, 7}, false: {5, 6, 7}} {
		got, err := tokenize(t, vocab, uncased, &medrelv1.TokenizeRequest{Text: "Café rashes", TitleEnd: 4})
		require.NoError(t, err)
		assert.Equal(t, want, got.GetPieces().GetIds())
		assert.Equal(t, []int32{0, 5, 9}, got.GetPieces().GetStarts())
		require.Len(t, got.GetSentences(), 2)
		assert.EqualValues(t, 4, got.GetSentences()[0].GetEnd())
	}

	empty, err := tokenize(t, vocab, true, &medrelv1.TokenizeRequest{})
	require.NoError(t, err)
	assert.Empty(t, empty.GetSentences())
	assert.Empty(t, empty.GetPieces().GetIds())
}

func TestTokenizeRefuses(t *testing.T) {
	for reason, req := range map[fault.Reason]*medrelv1.TokenizeRequest{
		fault.LimitExceeded:     {Text: strings.Repeat("a", limits.Characters+1)},
		fault.UnsupportedScript: {Text: "患者服用胺碘酮后出现甲状腺功能减退，现已停药观察。"},
		fault.UnknownModel:      {ModelVersion: "other"},
	} {
		_, err := tokenize(t, vocab, true, req)
		require.ErrorIs(t, err, reason)
	}
	_, err := tokenize(t, "rash\n", true, &medrelv1.TokenizeRequest{})
	require.ErrorIs(t, err, fault.BadBundle)
}
