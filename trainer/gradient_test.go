package trainer

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
)

// AdamW's first moment is a mean of gradients alone, so weight decay cannot make it pass.
func TestEveryTrainableTensorGetsAGradient(t *testing.T) {
	for name, c := range map[string]struct {
		edits   []string
		tensors int
	}{
		"full":              {nil, 5 + 2*16 + 21},
		"bert-cnn":          {[]string{"name: tiny", "name: tiny\nfamily: bert-cnn"}, 5 + 2*16 + 8},
		"bert-linear":       {[]string{"name: tiny", "name: tiny\nfamily: bert-linear"}, 5 + 2*16 + 4},
		"cnn":               {[]string{"name: tiny", "name: tiny\nfamily: cnn", "name: ENCODER", "dimensions: 8"}, 1 + 8},
		"rpcnn":             {[]string{"width: 16", "pair_features: true"}, 3 + 12 + 2 + 3 + 4},
		"rpcnn, by maximum": {[]string{"width: 16", "attention: false\n  recurrent: false"}, 3 + 12 + 2},
		"lora":              {[]string{"  overlap: 8", "  overlap: 8\n  lora_rank: 4"}, 2*12 + 21},
	} {
		t.Run(name, func(t *testing.T) {
			write := trainertest.Write
			if strings.HasPrefix(name, "rpcnn") {
				write = trainertest.WriteRPCNN
			}
			run := runOf(t, write(t, t.TempDir(), c.edits...))
			// An adapter's first matrix has no gradient until its second has left 0.
			for step := range 2 {
				_, _, err := run.learner.Step(step, []int{0, 1, 2, 3})
				require.NoError(t, err)
			}
			state, err := run.learner.State()
			require.NoError(t, err)
			seen := 0
			for name, tensor := range state {
				if strings.HasPrefix(name, "mean/") {
					seen++
					assert.True(t, slices.ContainsFunc(tensor.Data, func(x float32) bool { return x != 0 }), name)
				}
			}
			assert.Equal(t, c.tensors, seen)
		})
	}
}
