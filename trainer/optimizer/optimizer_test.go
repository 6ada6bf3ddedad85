package optimizer_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/medrel/medrel/trainer/optimizer"
)

// The wanted values are those of PyTorch's AdamW and Adadelta, after clip_grad_norm_.
func TestTheRulesAreThoseOfPyTorch(t *testing.T) {
	for name, c := range map[string]struct {
		optimizer.Optimizer
		rate float64
		want []float32
	}{
		"AdamW":    {optimizer.Optimizer{WarmUp: 0.5, WeightDecay: 0.1}, 0.1, []float32{0.8132671, -1.9262359, 0.2702372}},
		"AdaDelta": {optimizer.Optimizer{AdaDelta: true}, 1, []float32{0.9952271, -2.0059934, 0.4916600}},
	} {
		o := c.Optimizer
		o.Steps, o.ClipNorm, o.Slots = 4, 1, []optimizer.Slot{optimizer.NewSlot(2, c.rate, true), optimizer.NewSlot(1, c.rate, false)}
		values, averages := [][]float32{{1, -2}, {0.5}}, [][]float32{{0, 0}, {0}}
		for step, g := range [][]float32{{3, 0, 4}, {0.1, -0.2, 0}, {-1, 1, 2}, {0.3, 0.3, -0.1}} {
			o.Accumulate([][]float32{g[:2], g[2:]})
			if norm := o.Update(step, values, averages); step == 0 {
				assert.InDelta(t, 5, norm, 1e-6)
			}
		}
		assert.InDeltaSlice(t, c.want, slices.Concat(values...), 1e-5, name)
		assert.Equal(t, values, averages, "an average over no steps is the last value")
	}
}

func TestAStepIsTheSameHoweverItsPassesAreGrouped(t *testing.T) {
	const size = 40_001
	random, passes := rand.New(rand.NewPCG(1, 0)), make([][][]float32, 3)
	for i := range passes {
		passes[i] = [][]float32{make([]float32, size)}
		for j := range size {
			passes[i][0][j] = random.Float32() - 0.5
		}
	}
	after := func(atOnce int) (values, averages [][]float32) {
		o := optimizer.Optimizer{Steps: 100, ClipNorm: 1, AverageSteps: 4, Slots: []optimizer.Slot{optimizer.NewSlot(size, 0.1, true)}}
		for group := range slices.Chunk(passes, atOnce) {
			o.Accumulate(group...)
		}
		values, averages = [][]float32{make([]float32, size)}, [][]float32{make([]float32, size)}
		o.Update(50, values, averages)
		return values, averages
	}
	values, averages := after(1)
	assert.NotContains(t, values[0], float32(0))
	assert.InDelta(t, values[0][size-1]/4, averages[0][size-1], 0)
	for _, atOnce := range []int{2, 3} {
		same, _ := after(atOnce)
		assert.Equal(t, values, same)
	}
}
