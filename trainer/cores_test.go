package trainer

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/trainertest"
	"github.com/medrel/medrel/trainer/weights"
)

// These batches are large enough for GoMLX to share one operation among cores.
func TestAnyNumberOfCoresLearnsTheSameBits(t *testing.T) {
	for name, path := range map[string]string{
		"bert-cnn": trainertest.Write(t, t.TempDir(), "name: tiny", "name: tiny\nfamily: bert-cnn", "mention_weight: 5", "batch_size: 64"),
		"rpcnn":    trainertest.WriteRPCNN(t, t.TempDir()),
	} {
		t.Run(name, func(t *testing.T) {
			learned := func(cores int) weights.Set {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
				run := runOf(t, path)
				_, _, err := run.learner.Step(0, run.learner.Batches(0)[0])
				require.NoError(t, err)
				state, err := run.learner.State()
				require.NoError(t, err)
				return state
			}
			want, got := learned(1), learned(8)
			require.NotEmpty(t, want)
			var different []string
			for name, tensor := range want {
				if !slices.Equal(tensor.Data, got[name].Data) {
					different = append(different, name)
				}
			}
			assert.Empty(t, different)
		})
	}
}
