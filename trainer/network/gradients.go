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
	return p.withGradients([]*Node{q, k, v},
		func(in []*Node) *Node {
			logits := Einsum("bhqd,bhkd->bhqk", in[0], in[1])
			if padding != nil {
				logits = Add(logits, padding)
			}
			weights = Softmax(logits)
			return Einsum("bhqk,bhkd->bhqd", weights, in[2])
		},
		func(y, dy *Node) []*Node {
			dLogits := Mul(weights, Sub(Einsum("bhqd,bhkd->bhqk", dy, v), ReduceAndKeep(Mul(dy, y), ReduceSum, 3)))
			overQueries := func(square, x *Node) *Node {
				return Transpose(Einsum("bhdq,bhqk->bhdk", Transpose(x, 2, 3), square), 2, 3)
			}
			return []*Node{Einsum("bhqk,bhkd->bhqd", dLogits, k), overQueries(dLogits, q), overQueries(weights, dy)}
		})
}

// product is x W.
//
//	x [N, in], w [in, out] -> [N, out]
func (p *Pass) product(x, w *Node) *Node {
	return p.withGradients([]*Node{x, w},
		func(in []*Node) *Node { return p.times(in[0], in[1]) },
		func(_, dy *Node) []*Node {
			return []*Node{p.timesTurned(dy, w), p.times(Transpose(p.factor(x), 0, 1), dy)}
		})
}

// lowRank is x A B.
//
//	x [N, in], a [in, rank], b [rank, out] -> [N, out]
func (p *Pass) lowRank(x, a, b *Node) *Node {
	var narrow *Node // [N, rank]
	return p.withGradients([]*Node{x, a, b},
		func(in []*Node) *Node {
			narrow = p.times(in[0], in[1])
			return p.times(narrow, in[2])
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

// withGradients is forward(inputs), with backward giving each input's gradient
// from the result y and its gradient dy.
func (p *Pass) withGradients(inputs []*Node, forward func([]*Node) *Node, backward func(y, dy *Node) []*Node) *Node {
	if p.Noise == nil {
		return forward(inputs)
	}
	// The result's gradient is taken before the inputs'. What GoMLX derives between
	// the two is used by nothing, and so never runs.
	var gradients []*Node
	marked := make([]*Node, len(inputs))
	for i, input := range inputs {
		marked[i] = IdentityWithCustomGradient(input, func(_, _ *Node) *Node { return gradients[i] })
	}
	return IdentityWithCustomGradient(forward(marked), func(y, dy *Node) *Node {
		gradients = backward(y, dy)
		return dy
	})
}
