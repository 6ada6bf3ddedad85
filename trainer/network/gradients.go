package network

import . "github.com/gomlx/gomlx/core/graph"

// The gradients that GoMLX derives for the two functions here are right, but they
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

// lowRank is x A B.
//
//	x [N, in], a [in, rank], b [rank, out] -> [N, out]
func (p *Pass) lowRank(x, a, b *Node) *Node {
	var narrow *Node // [N, rank]
	return p.withGradients([]*Node{x, a, b},
		func(in []*Node) *Node {
			narrow = DotProduct(in[0], in[1])
			return DotProduct(narrow, in[2])
		},
		func(_, dy *Node) []*Node {
			dNarrow := Einsum("no,ro->nr", dy, b)
			return []*Node{
				DotProduct(dNarrow, Transpose(a, 0, 1)),
				Transpose(DotProduct(Transpose(dNarrow, 0, 1), x), 0, 1),
				DotProduct(Transpose(narrow, 0, 1), dy),
			}
		})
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
