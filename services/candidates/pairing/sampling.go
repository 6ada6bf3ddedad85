package pairing

import (
	"math"
	"math/rand/v2"
	"slices"
)

// SampleNegatives returns, in order, the indexes of all positives and of ratio
// times as many negatives (rounded; all of them if there are too few). The same
// seed draws the same negatives.
func SampleNegatives(positive []bool, ratio float64, seed uint64) []int {
	var kept, negatives []int
	for i, is := range positive {
		if is {
			kept = append(kept, i)
		} else {
			negatives = append(negatives, i)
		}
	}
	if wanted := math.Round(ratio * float64(len(kept))); wanted > 0 {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(negatives), func(i, j int) { negatives[i], negatives[j] = negatives[j], negatives[i] })
		kept = append(kept, negatives[:int(min(wanted, float64(len(negatives))))]...)
	}
	slices.Sort(kept)
	return kept
}
