package trainer

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/internal/bundle"
	"github.com/medrel/medrel/internal/knowledge"
	"github.com/medrel/medrel/services/candidates"
	"github.com/medrel/medrel/services/candidates/pairing"
	"github.com/medrel/medrel/trainer/trainertest"
)

func TestThePriorLearnsTheVerbAndIsServedAsItWasFitted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := trainertest.Write(t, dir, "epochs: 4", "epochs: 1\n  threshold: 0.5\n  calibration: {slope: 1, prior: 1}")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "train.txt"), []byte(trainertest.Corpus(120, 1)), 0o600))
	run := runOf(t, path)
	trained, err := run.Train(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, trained.Manifest.GetFormatVersion())
	assert.Contains(t, trained.Files(), bundle.CluesFile)

	server, sums := candidates.NewServer(trained, knowledge.Only{}), map[bool][]float32{}
	for _, d := range run.data.development {
		req, fitted := d.Generated()
		req.ModelVersion = trained.Digest
		served, err := server.Generate(t.Context(), req)
		require.NoError(t, err)
		sum := served.GetCandidates()[0].GetClues()
		assert.InDelta(t, fitted.GetCandidates()[0].GetClues(), sum, 0)
		sums[d.Related(0)] = append(sums[d.Related(0)], sum)
	}
	assert.Greater(t, slices.Min(sums[true]), slices.Max(sums[false]))
}

func TestTheWordingOfOneDocumentGetsNoWeight(t *testing.T) {
	t.Parallel()
	documents := runOf(t, trainertest.Write(t, t.TempDir())).data.train
	isWord := func(numbers map[pairing.Clue]int32) bool {
		for clue := range numbers {
			if clue.Kind() == pairing.WordClue {
				return true
			}
		}
		return false
	}
	alone, _ := numberClues(documents[:1])
	several, _ := numberClues(documents[:3])
	assert.Len(t, alone, 3, "its two concepts, and their pair")
	assert.False(t, isWord(alone))
	assert.True(t, isWord(several))
}
