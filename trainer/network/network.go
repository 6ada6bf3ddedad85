// Package network defines medrel's networks as GoMLX graphs. The same functions
// are trained, on padded buckets, and exported to ONNX, with dynamic axes.
//
// Shapes in comments: B windows of T pieces, N pieces of a document, H the
// encoder's width, M mentions, P mention pairs, C candidates, L labels.
package network

import (
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/nn"

	"github.com/medrel/medrel/trainer/pretrained"
)

// excluded is the logit of a place that attention must not look at.
const excluded = -1e4

// Pass builds one pass through a network.
type Pass struct {
	Graph   *Graph
	Encoder pretrained.Config
	// Variable returns the parameter of that name, or nil if there is none.
	Variable func(name string) *model.Variable
	// Noise is nil, unless the pass is to train.
	Noise *Noise
	// Half rounds the factors of the dense layers' products to bfloat16, in a pass that is to train.
	Half bool
	// Frozen says that of the encoder only the adapters are trained.
	Frozen bool
}

// Noise is the dropout of a training pass.
type Noise struct {
	// State is the random generator's.
	State *Node
	// Encoder and Head are the shares of values dropped.
	Encoder, Head float64
}

func (p *Pass) parameter(name string) *Node { return p.Variable(name).NodeValue(p.Graph) }

// dense is x W + b, plus x A B where the layer has a low-rank adapter.
func (p *Pass) dense(name string, x *Node) *Node {
	weight, bias := p.parameter(name+".weight"), p.parameter(name+".bias")
	switch {
	case p.Variable(name+adapterIn) != nil:
		// The fused layer would work out a gradient for a frozen weight too.
		return Add(p.affine(x, weight, bias), p.lowRank(x, p.parameter(name+adapterIn), p.parameter(name+adapterOut)))
	case p.Half:
		return p.affine(x, weight, bias)
	case p.Noise != nil:
		// The fused layer sums a bias's gradient in an order that depends on which cores are free.
		return Add(nn.Dense(x, weight, nil, compute.DenseLayoutInputOutputs), ExpandLeftToRank(bias, x.Rank()))
	}
	return nn.Dense(x, weight, bias, compute.DenseLayoutInputOutputs)
}

// layerNorm keeps parameters that are trained out of the fused layer, as dense does its bias.
//
//	[N, H] -> [N, H]
func (p *Pass) layerNorm(name string, x *Node) *Node {
	weight, bias := p.parameter(name+".weight"), p.parameter(name+".bias")
	if p.Noise == nil || p.Frozen {
		return nn.LayerNorm(x, []int{1}, p.Encoder.LayerNormEps, weight, bias, nil)
	}
	return Add(Mul(nn.LayerNorm(x, []int{1}, p.Encoder.LayerNormEps, nil, nil, nil), ExpandAxes(weight, 0)), ExpandAxes(bias, 0))
}

func (p *Pass) encoderDropout(x *Node) *Node {
	if p.Noise == nil {
		return x
	}
	return p.Noise.drop(x, p.Noise.Encoder)
}

func (p *Pass) headDropout(x *Node) *Node {
	if p.Noise == nil {
		return x
	}
	return p.Noise.drop(x, p.Noise.Head)
}

func (n *Noise) drop(x *Node, rate float64) *Node {
	if rate == 0 {
		return x
	}
	// A byte for each value is a quarter of the work of a float, and fine enough for a rate.
	const levels = 256
	dropped := min(math.Round(rate*levels), levels-1)
	var draws *Node
	n.State, draws = RNGBitGenerator(compute.RNGDefault, n.State, shapes.Make(dtypes.Uint8, x.Shape().Dimensions...))
	kept := ClipScalar(AddScalar(ConvertDType(draws, dtypes.Float32), 1-dropped), 0, 1)
	return Mul(x, StopGradient(MulScalar(kept, levels/(levels-dropped))))
}
