// Package pretrainedtest gives tests an encoder that needs no hub.
package pretrainedtest

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/pretrained"
	"github.com/medrel/medrel/trainer/weights"
)

// Write writes a tiny uncased BERT with random weights into dir, the same for the
// same words. Its vocabulary is [PAD] [UNK] [CLS] [SEP] [MASK], the printable
// ASCII characters with and without "##", and words in lower case.
func Write(t testing.TB, dir string, words []string) {
	t.Helper()
	pieces := vocabulary(words)
	config := pretrained.Config{
		VocabSize: len(pieces), HiddenSize: 32, Layers: 2, Heads: 2,
		IntermediateSize: 64, MaxPositions: 64, LayerNormEps: 1e-12,
	}
	configJSON, err := json.Marshal(struct {
		pretrained.Config
		Type string `json:"model_type"`
	}{config, "bert"})
	require.NoError(t, err)
	tensors, err := randomWeights(config).Safetensors(false, map[string]string{"format": "pt"})
	require.NoError(t, err)

	require.NoError(t, os.MkdirAll(dir, 0o750))
	for name, data := range map[string][]byte{
		"config.json":           configJSON,
		"tokenizer_config.json": []byte(`{"do_lower_case": true}`),
		"vocab.txt":             []byte(strings.Join(pieces, "\n") + "\n"),
		"model.safetensors":     tensors,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
}

func vocabulary(words []string) []string {
	pieces := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for c := '!'; c <= '~'; c++ {
		pieces = append(pieces, string(c), "##"+string(c))
	}
	for _, word := range words {
		if word = strings.ToLower(word); word != "" && !slices.Contains(pieces, word) {
			pieces = append(pieces, word)
		}
	}
	return pieces
}

// randomWeights leaves no bias at 0 and no scale at 1, so that a network that
// ignored one would differ from its reference.
func randomWeights(config pretrained.Config) weights.Set {
	random := rand.New(rand.NewPCG(1, 2))
	shapes, set := config.Shapes(), weights.Set{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		size, mean := 1, 0.0
		for _, n := range shapes[name] {
			size *= n
		}
		if strings.HasSuffix(name, "LayerNorm.weight") {
			mean = 1
		}
		data := make([]float32, size)
		for i := range data {
			data[i] = float32(mean + 0.05*random.NormFloat64())
		}
		set[name] = weights.Tensor{Shape: shapes[name], Data: data}
	}
	return set
}
