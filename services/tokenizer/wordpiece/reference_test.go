package wordpiece_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/sharedtest"
	"github.com/medrel/medrel/services/tokenizer/wordpiece"
)

func TestAgreesWithHuggingFace(t *testing.T) {
	cases, err := os.ReadFile(sharedtest.Path(t, "cases/tokenizer.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	tokenizers := map[string]*wordpiece.Tokenizer{}
	for line := range bytes.Lines(cases) {
		var want struct {
			Vocab, Text string
			IDs         []int32
			Offsets     [][2]int32
		}
		require.NoError(t, json.Unmarshal(line, &want))
		if tokenizers[want.Vocab] == nil {
			vocab, err := os.ReadFile(sharedtest.Path(t, "data/vocab/"+want.Vocab+".txt"))
			require.NoError(t, err)
			tokenizers[want.Vocab], err = wordpiece.New(vocab, uncased)
			require.NoError(t, err)
		}
		got := tokenizers[want.Vocab].Encode(want.Text)
		assert.Equal(t, want.IDs, got.GetIds(), "%s: %+q", want.Vocab, want.Text)
		assert.Equal(t, want.Offsets, offsets(got), "%s: %+q", want.Vocab, want.Text)
	}
}
