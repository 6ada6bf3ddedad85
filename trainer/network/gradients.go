package network

import (
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
)

// The gradients that GoMLX derives for the functions here are right, but they
// transpose the largest tensors of a pass. These transpose only small ones.

// attention is softmax(q k' + padding) v. padding may be nil.
//
//	q, k, v [B, heads, T, width], padding [B, 1, 1, T] -> [B, heads, T, width]
func (p *Pass) attention(q, k, v, padding *Node) *Node {
	var weights *Node // [B, heads, T, T]
	return p.withGradients([]*Node{q, k, v}, nil,
		func() *Node {
			logits := Einsum("bhqd,bhkd->bhqk", q, k)
			if padding != nil {
				logits = Add(logits, padding)
			}
			weights = Softmax(logits)
			return Einsum("bhqk,bhkd->bhqd", weights, v)
		},
		func(y, dy *Node) []*Node {
			dLogits := Mul(weights, Sub(Einsum("bhqd,bhkd->bhqk", dy, v), ReduceAndKeep(Mul(dy, y), ReduceSum, 3)))
			overQueries := func(square, x *Node) *Node {
				return Transpose(Einsum("bhdq,bhqk->bhdk", Transpose(x, 2, 3), square), 2, 3)
			}
			return []*Node{Einsum("bhqk,bhkd->bhqd", dLogits, k), overQueries(dLogits, q), overQueries(weights, dy)}
		})
}

// affine is x W + b.
//
//	x [N, in], w [in, out], bias [out] -> [N, out]
func (p *Pass) affine(x, w, bias *Node) *Node {
	return p.withGradients([]*Node{x, w}, bias,
		func() *Node { return p.times(x, w) },
		func(_, dy *Node) []*Node {
			return []*Node{p.timesTurned(dy, w), p.times(Transpose(p.factor(x), 0, 1), dy)}
		})
}

// lowRank is x A B.
//
//	x [N, in], a [in, rank], b [rank, out] -> [N, out]
func (p *Pass) lowRank(x, a, b *Node) *Node {
	var narrow *Node // [N, rank]
	return p.withGradients([]*Node{x, a, b}, nil,
		func() *Node {
			narrow = p.times(x, a)
			return p.times(narrow, b)
		},
		func(_, dy *Node) []*Node {
			dNarrow := p.timesTurned(dy, b)
			return []*Node{
				p.times(dNarrow, Transpose(a, 0, 1)),
				Transpose(p.times(Transpose(dNarrow, 0, 1), x), 0, 1),
				p.times(Transpose(narrow, 0, 1), dy),
			}
		})
}

// times is A B, and timesTurned is A B'. Both sum in float32, whatever the precision of their factors.
func (p *Pass) times(a, b *Node) *Node       { return p.contract(a, b, 0) }
func (p *Pass) timesTurned(a, b *Node) *Node { return p.contract(a, b, 1) }

func (p *Pass) contract(a, b *Node, axis int) *Node {
	return Dot(p.factor(a), p.factor(b)).WithOutputDType(dtypes.Float32).General([]int{1}, nil, []int{axis}, nil)
}

func (p *Pass) factor(x *Node) *Node {
	if p.Half {
		return ConvertDType(x, dtypes.BFloat16)
	}
	return x
}

// withGradients is forward() plus a bias, which may be nil. backward gives the gradient
// of each of forward's inputs, from the result y and its gradient dy.
func (p *Pass) withGradients(inputs []*Node, bias *Node, forward func() *Node, backward func(y, dy *Node) []*Node) *Node {
	offset := ScalarZero(p.Graph, dtypes.Float32)
	if bias != nil {
		offset = ExpandAxes(bias, 0)
	}
	if p.Noise == nil && bias == nil {
		return forward()
	}
	if p.Noise == nil {
		return Add(forward(), offset)
	}
	// A node with a gradient of its own is a copy of its input. These copies reach the result
	// only through sums of nothing, so they are never made. The result's gradient is taken first.
	var gradients []*Node
	for i, input := range inputs {
		marked := IdentityWithCustomGradient(input, func(_, _ *Node) *Node { return gradients[i] })
		offset = Add(offset, ReduceAllSum(Slice(marked, AxisRange(0, 0))))
	}
	return IdentityWithCustomGradient(Add(StopGradient(forward()), offset), func(y, dy *Node) *Node {
		gradients = backward(y, dy)
		return dy
	})
}
