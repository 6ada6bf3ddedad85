package network

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/medrel/medrel/trainer/weights"
)

func evaluate(t *testing.T, build func(g *Graph) []*Node) [][]float32 {
	t.Helper()
	backend, err := gobackend.New("")
	require.NoError(t, err)
	defer backend.Finalize()
	outputs, err := MustNewExec(backend, build).Call()
	require.NoError(t, err)
	values := make([][]float32, len(outputs))
	for i, output := range outputs {
		values[i], err = tensors.CopyFlatData[float32](output)
		require.NoError(t, err)
	}
	return values
}

func TestWrittenGradientsEqualDerivedOnes(t *testing.T) {
	for name, c := range map[string]struct {
		shapes [][]int
		layer  func(*Pass, []*Node) *Node
	}{
		"attention": {[][]int{{2, 3, 5, 4}, {2, 3, 5, 4}, {2, 3, 5, 4}}, func(p *Pass, in []*Node) *Node {
			padding := Const(p.Graph, [][]float32{{0, 0, 0, 0, 0}, {0, 0, 0, excluded, excluded}})
			return p.attention(in[0], in[1], in[2], ExpandAxes(padding, 1, 2))
		}},
		"affine":   {[][]int{{5, 6}, {6, 7}, {7}}, func(p *Pass, in []*Node) *Node { return p.affine(in[0], in[1], in[2]) }},
		"low rank": {[][]int{{5, 6}, {6, 2}, {2, 7}}, func(p *Pass, in []*Node) *Node { return p.lowRank(in[0], in[1], in[2]) }},
	} {
		gradients := func(noise *Noise, half bool) [][]float32 {
			return evaluate(t, func(g *Graph) []*Node {
				random := rand.New(rand.NewPCG(1, 2))
				var in []*Node
				for _, shape := range c.shapes {
					in = append(in, Const(g, tensors.FromFlatDataAndDimensions(uniform(1, len(zeros(shape...).Data), random).Data, shape...)))
				}
				return autodiff.Gradient(ReduceAllSum(Exp(c.layer(&Pass{Graph: g, Noise: noise, Half: half}, in))), in...)
			})
		}
		written, rounded := gradients(&Noise{}, false), gradients(&Noise{}, true)
		for i, derived := range gradients(nil, false) {
			assert.InDeltaSlice(t, derived, written[i], 1e-4, "%s, input %d", name, i)
			assert.InDeltaSlice(t, derived, rounded[i], 0.02*float64(max(slices.Max(derived), -slices.Min(derived))), "%s in bfloat16, input %d", name, i)
		}
	}
}

func TestALayerNormLearnsTheSameBitsOnAnyNumberOfCores(t *testing.T) {
	gradients := func(cores int) [][]float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		backend, err := gobackend.New("")
		require.NoError(t, err)
		defer backend.Finalize()
		random, store := rand.New(rand.NewPCG(1, 2)), model.NewStore()
		vector := func() weights.Tensor { return weights.Tensor{Shape: []int{384}, Data: uniform(1, 384, random).Data} }
		require.NoError(t, Declare(store.Scope("/"), weights.Set{"x": uniform(512, 384, random), "norm.weight": vector(), "norm.bias": vector()}))
		outputs, err := model.MustNewExec(backend, store, func(_ *model.Scope, g *Graph) []*Node {
			p := &Pass{Graph: g, Noise: &Noise{}, Variable: func(name string) *model.Variable { return store.GetVariable("/" + name) }}
			loss := ReduceAllSum(Exp(p.layerNorm("norm", p.parameter("x"))))
			return autodiff.Gradient(loss, p.parameter("norm.weight"), p.parameter("norm.bias"))
		}).Exec()
		require.NoError(t, err)
		return [][]float32{outputs[0].Value().([]float32), outputs[1].Value().([]float32)}
	}
	assert.Equal(t, gradients(1), gradients(8))
}

func TestDropoutDropsItsShareAndKeepsTheMean(t *testing.T) {
	kept := evaluate(t, func(g *Graph) []*Node {
		noise := &Noise{State: RNGStateFromSeedForGraph(g, compute.RNGDefault, 1)}
		return []*Node{noise.drop(Ones(g, shapes.Make(dtypes.Float32, 200, 500)), 0.25)}
	})[0]
	var dropped, sum float64
	for _, x := range kept {
		if sum += float64(x); x == 0 {
			dropped++
		}
	}
	assert.InDelta(t, 0.25, dropped/float64(len(kept)), 0.005)
	assert.InDelta(t, 1, sum/float64(len(kept)), 0.01)
}
