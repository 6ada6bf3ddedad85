package pairing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/services/candidates/pairing"
)

// FuzzParseClueWeights checks that whatever is read is in range, and is written and read again unchanged.
func FuzzParseClueWeights(f *testing.F) {
	f.Add(pairing.ClueWeights{1: -0.5, 1 << 31: 100}.Marshal())
	f.Add([]byte("\x01\x00\x00\x00\x00\x00\xc0\x7f")) // NaN
	f.Fuzz(func(t *testing.T, data []byte) {
		weights, err := pairing.ParseClueWeights(data)
		if err != nil {
			return
		}
		for _, weight := range weights {
			require.InDelta(t, 0, weight, 100)
		}
		again, err := pairing.ParseClueWeights(weights.Marshal())
		require.NoError(t, err)
		require.Equal(t, weights, again)
	})
}
