package pairing

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCorpusSampleDrawsFromEachDocumentFirst(t *testing.T) {
	many := func(positives, negatives int) []bool {
		all := make([]bool, positives+negatives)
		for i := range positives {
			all[i] = true
		}
		return all
	}
	for seed := range uint64(20) {
		kept := SampleCorpus([][]bool{many(2, 50), many(1, 1), many(0, 90), nil}, 1, seed)
		assert.Len(t, kept[0], 4)
		assert.Equal(t, []int{0, 1}, kept[0][:2])
		assert.Equal(t, [][]int{{0, 1}, nil, nil}, kept[1:])

		kept = SampleCorpus([][]bool{many(3, 0), many(1, 9)}, 1, seed)
		assert.Len(t, kept[1], 5, "the second document makes up for the first")
		assert.IsIncreasing(t, kept[1])
	}
}
