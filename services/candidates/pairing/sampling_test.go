package pairing_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/services/candidates/pairing"
)

func TestSampleNegatives(t *testing.T) {
	positive := make([]bool, 100)
	positive[3], positive[50], positive[99] = true, true, true
	for ratio, want := range map[float64]int{-1: 3, 0: 3, 1: 6, 2.5: 11, 1000: 100, math.Inf(1): 100} {
		kept := pairing.SampleNegatives(positive, ratio, 7)
		assert.Len(t, kept, want, ratio)
		assert.Subset(t, kept, []int{3, 50, 99})
		assert.IsIncreasing(t, kept)
	}
	first := pairing.SampleNegatives(positive, 3, 7)
	assert.Equal(t, first, pairing.SampleNegatives(positive, 3, 7))
	assert.NotEqual(t, first, pairing.SampleNegatives(positive, 3, 8))
	assert.Empty(t, pairing.SampleNegatives(nil, 1, 7))
}
