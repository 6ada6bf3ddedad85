package network

import (
	"fmt"
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// BERT is the encoder of Devlin et al. (2019). mask is 1 on pieces and 0 on
// padding, or nil if there is none; segments is nil if all are the first.
//
//	ids, segments, mask [B, T] -> states [B*T, H]
func (p *Pass) BERT(ids, segments, mask *Node) *Node {
	var padding *Node // [B, 1, 1, T]
	if mask != nil {
		padding = ExpandAxes(MulScalar(OneMinus(mask), excluded), 1, 2)
	}
	x := p.embeddings(ids, segments)
	for i := range p.Encoder.Layers {
		layer := fmt.Sprintf("encoder.layer.%d.", i)
		x = p.residual(layer+"attention.output", x, p.selfAttention(layer+"attention.self", x, ids, padding))
		x = p.residual(layer+"output", x, activation.Gelu(p.dense(layer+"intermediate.dense", x)))
	}
	return x
}

// ids, segments [B, T] -> [B*T, H]
func (p *Pass) embeddings(ids, segments *Node) *Node {
	words := Gather(p.parameter(WordVectors), ExpandAxes(ids, -1))
	positions := DynamicIota(p.Graph, dtypes.Int32, 1, StaticDim(1), DimensionSpecFor(ids, 1), StaticDim(1))
	kinds := p.parameter("embeddings.token_type_embeddings.weight")
	segment := ExpandAxes(Slice(kinds, AxisElem(0)), 0)
	if segments != nil {
		segment = Gather(kinds, ExpandAxes(segments, -1))
	}
	x := Add(words, Add(Gather(p.parameter("embeddings.position_embeddings.weight"), positions), segment))
	return p.encoderDropout(p.layerNorm("embeddings.LayerNorm", p.flatten(x)))
}

// x [B*T, H] -> [B*T, H]
func (p *Pass) selfAttention(name string, x, ids, padding *Node) *Node {
	width := p.Encoder.HiddenSize / p.Encoder.Heads
	byHead := func(x *Node) *Node { // [B, heads, T, width]
		x = DynamicReshape(x, DimensionSpecFor(ids, 0), DimensionSpecFor(ids, 1), StaticDim(p.Encoder.Heads), StaticDim(width))
		return Transpose(x, 1, 2)
	}
	query := byHead(MulScalar(p.dense(name+".query", x), 1/math.Sqrt(float64(width))))
	key, value := byHead(p.dense(name+".key", x)), byHead(p.dense(name+".value", x))
	return p.flatten(Transpose(p.attention(query, key, value, padding), 1, 2))
}

// x [B*T, H], update [B*T, any] -> [B*T, H]
func (p *Pass) residual(name string, x, update *Node) *Node {
	return p.layerNorm(name+".LayerNorm", Add(p.encoderDropout(p.dense(name+".dense", update)), x))
}

// x [B, T, ...] -> [B*T, H]
func (p *Pass) flatten(x *Node) *Node {
	return DynamicReshape(x, NamedInferredDim("rows"), StaticDim(p.Encoder.HiddenSize))
}
