package vectors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCBOWPutsWordsOfOneUseTogether(t *testing.T) {
	for name, c := range map[string]struct{ herbs, signs, given, seen string }{
		"English": {"mint sage dill", "rash pain itch", "We gave some %s by mouth", "It was a bad %s at night"},
		"Chinese": {"姜 枣 参", "咳 痛 痒", "每日服用%s汤三次", "夜间出现%s的症状"},
	} {
		herbs, signs, random := strings.Fields(c.herbs), strings.Fields(c.signs), rand.New(rand.NewPCG(1, 1))
		texts := []string{"once"}
		for range 300 {
			texts = append(texts, fmt.Sprintf(c.given, herbs[random.IntN(3)]), fmt.Sprintf(c.seen, signs[random.IntN(3)]))
		}
		cbow := CBOW{Dimensions: 8, Epochs: 20, Seed: 1}
		learned, err := cbow.Learn(t.Context(), texts)
		require.NoError(t, err)
		assert.NotContains(t, learned.words, "once")
		likeness := func(a, b string) (sum float32) {
			for i := range cbow.Dimensions {
				sum += learned.values[slices.Index(learned.words, a)*cbow.Dimensions+i] * learned.values[slices.Index(learned.words, b)*cbow.Dimensions+i]
			}
			return sum
		}
		for _, sign := range signs {
			assert.Greater(t, min(likeness(herbs[0], herbs[1]), likeness(herbs[0], herbs[2])), likeness(herbs[0], sign), name)
		}

		again, err := cbow.Learn(t.Context(), texts)
		require.NoError(t, err)
		var file strings.Builder
		require.NoError(t, again.Write(&file))
		loaded, err := load(t, "vectors.txt", file.String())
		require.NoError(t, err)
		assert.Equal(t, learned.Checkpoint().Vocab, loaded.Vocab, name)
		assert.Equal(t, learned.Checkpoint().Weights, loaded.Weights, name)
	}
}

func TestCBOWRefusesWhatItCannotLearn(t *testing.T) {
	_, err := CBOW{Dimensions: 8, Epochs: 1}.Learn(t.Context(), []string{"every word only once"})
	require.ErrorContains(t, err, "too short")
	_, err = CBOW{Dimensions: 1, Epochs: 1}.Learn(t.Context(), []string{"a b a b"})
	require.ErrorContains(t, err, "from 2 to")
}
